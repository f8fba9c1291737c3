package dev.penstock.server.s3;

import com.google.common.base.Throwables;
import dev.penstock.spi.s3.ObjectStoreException;
import dev.penstock.spi.s3.ObjectStoreException.Reason;
import dev.penstock.spi.s3.S3Url;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/**
 * Turns the SDK's exceptions into ours. Of a service's answer it keeps only the status and the error's code, since the
 * text may repeat a request's headers.
 */
final class S3Failures {
    private S3Failures() {}

    /** @param verb says what the request does, as in "read" */
    static <T> T translating(String verb, S3Url object, Supplier<T> request) {
        try {
            return request.get();
        } catch (SdkException | UncheckedIOException | IllegalArgumentException e) {
            throw of(verb, object, e);
        }
    }

    static ObjectStoreException of(String verb, S3Url object, Exception failure) {
        String subject = "Cannot %s %s: ".formatted(verb, object);
        // Such an exception quotes the header.
        if (Throwables.getRootCause(failure) instanceof IllegalArgumentException) {
            return new ObjectStoreException(Reason.REFUSED, subject + "a key, a header or a credential is not valid");
        }
        if (!(failure instanceof AwsServiceException answer)) {
            return new ObjectStoreException(Reason.UNAVAILABLE, subject + Throwables.getRootCause(failure));
        }
        int status = answer.statusCode();
        String code = code(answer);
        String text = subject + ("the service answered " + status + " " + code).strip();
        if (status == 404 && (code.isEmpty() || code.equals("NoSuchKey"))) {
            return new ObjectStoreException(Reason.NO_SUCH_KEY, text);
        }
        if (status >= 500 || status < 300 || answer.isThrottlingException() || code.equals("RequestTimeout")) {
            return new ObjectStoreException(Reason.UNAVAILABLE, text);
        }
        return new ObjectStoreException(
                Reason.REFUSED,
                text
                        + (status == 401 || status == 403
                                ? ". Check the keys and their rights"
                                : ". Check the URL and the region"));
    }

    /** Empty for an answer that has no body, or not one of S3's. */
    static String code(AwsServiceException answer) {
        String code = answer.awsErrorDetails() == null
                ? null
                : answer.awsErrorDetails().errorCode();
        return code != null && code.matches("[A-Za-z.]{1,64}") ? code : "";
    }
}
