package dev.penstock.spi.s3;

import java.util.Map;
import java.util.Optional;

/**
 * How requests to a bucket are signed.
 *
 * @param region by default the one in the URL, or else us-east-1
 * @param headers sent with each request
 */
public record S3Access(Credentials credentials, Optional<String> region, Map<String, String> headers) {
    public sealed interface Credentials {}

    /** Requests are not signed. */
    public record Anonymous() implements Credentials {}

    /** The server's own credentials, wherever AWS's SDK finds them. Only the config may ask for these, never a statement. */
    public record Environment() implements Credentials {}

    public record Keys(String accessKeyId, String secretAccessKey, Optional<String> sessionToken)
            implements Credentials {
        @Override
        public String toString() {
            return "Keys";
        }
    }

    public static S3Access of(Credentials credentials) {
        return new S3Access(credentials, Optional.empty(), Map.of());
    }

    /** Without the headers, which may be secret. */
    @Override
    public String toString() {
        return "S3Access[" + credentials + "]";
    }
}
