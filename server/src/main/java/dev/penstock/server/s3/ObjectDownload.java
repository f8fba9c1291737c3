package dev.penstock.server.s3;

import com.google.common.io.Closeables;
import dev.penstock.spi.s3.ObjectStoreException;
import dev.penstock.spi.s3.S3Url;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** The bytes of an object, or of a range of it. When the connection breaks, it asks for the rest of the same version. */
final class ObjectDownload extends InputStream {
    private static final long UNKNOWN = Long.MAX_VALUE;

    private final S3Client client;
    private final S3Url object;
    private final int attempts;
    private final RequestCounter requests;
    private long position;
    private long end;
    private @Nullable String version;
    private ResponseInputStream<GetObjectResponse> body;

    /** @param end the offset after the last byte, or empty for the object's end */
    ObjectDownload(
            S3Client client, S3Url object, long offset, OptionalLong end, int attempts, RequestCounter requests) {
        this.client = client;
        this.object = object;
        this.attempts = attempts;
        this.requests = requests;
        this.position = offset;
        this.end = end.orElse(UNKNOWN);
        this.body = request();
    }

    private ResponseInputStream<GetObjectResponse> request() {
        String range =
                position == 0 && end == UNKNOWN ? null : "bytes=" + position + "-" + (end == UNKNOWN ? "" : end - 1);
        ResponseInputStream<GetObjectResponse> answer = S3Failures.translating(
                "read",
                object,
                () -> client.getObject(get -> get.bucket(object.bucket())
                        .key(object.key())
                        .range(range)
                        .ifMatch(version)));
        GetObjectResponse headers = answer.response();
        if (position > 0 && !String.valueOf(headers.contentRange()).startsWith("bytes " + position + "-")) {
            answer.abort();
            throw new ObjectStoreException(
                    ObjectStoreException.Reason.REFUSED,
                    "Cannot read " + object + ": the service did not send the range that was asked for");
        }
        version = headers.eTag();
        end = headers.contentLength() == null ? end : Math.min(end, position + headers.contentLength());
        return answer;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
        if (length == 0) {
            return 0;
        }
        for (int attempt = 1; position < end; attempt++) {
            try {
                return readBody(buffer, offset, (int) Math.min(length, end - position));
            } catch (IOException | SdkException e) {
                close();
                if (attempt == attempts) {
                    throw S3Failures.of("read", object, e);
                }
                body = request();
            }
        }
        return -1;
    }

    private int readBody(byte[] buffer, int offset, int length) throws IOException {
        int count = body.read(buffer, offset, length);
        if (count >= 0) {
            position += count;
            requests.countRead(count);
        } else if (body.response().contentLength() != null) {
            throw new EOFException("The connection ended early");
        } else {
            end = position;
        }
        return count;
    }

    /** Only a connection that was read to its end can serve another request. */
    @Override
    public void close() {
        if (position < end) {
            body.abort();
        }
        Closeables.closeQuietly(body);
    }
}
