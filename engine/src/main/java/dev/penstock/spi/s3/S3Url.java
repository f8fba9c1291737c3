package dev.penstock.spi.s3;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An object, or a prefix of objects, in one of the three ways to write it: {@code http://host/bucket/key},
 * {@code https://bucket.s3.region.amazonaws.com/key} and {@code s3://bucket/key}.
 *
 * @param service the scheme, the host and the port, without the bucket
 * @param pathStyle whether requests name the bucket in their path, and not in the host
 * @param key may be empty. It keeps the characters of globs, the question mark among them
 */
public record S3Url(URI service, String bucket, boolean pathStyle, String key) {
    private static final Pattern URL =
            Pattern.compile("(?is)(https?|s3)://((?:[\\w.-]+|\\[[0-9a-f:.]+])(?::\\d{1,5})?)(?:/(.*))?");
    private static final Pattern BUCKET_IN_HOST = Pattern.compile("(.+)\\.((?:s3|cos|obs|oss)[.-].+)");
    private static final Pattern BUCKET = Pattern.compile("\\w[\\w.-]{1,253}\\w");
    private static final Pattern REGION = Pattern.compile("[.-]([a-z]{2}(?:-[a-z]+)+-\\d+)\\.");
    private static final URI AMAZON = URI.create("https://s3.amazonaws.com");

    /** An error does not quote the URL, which may hold a password. */
    public static S3Url parse(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw invalid();
        }
        String scheme = parts.group(1).toLowerCase(Locale.ROOT);
        String host = parts.group(2);
        String path = parts.group(3) == null ? "" : parts.group(3);
        Matcher inHost = BUCKET_IN_HOST.matcher(host);
        if (scheme.equals("s3")) {
            return checked(AMAZON.toString(), host, false, path);
        }
        if (inHost.matches()) {
            return checked(scheme + "://" + inHost.group(2), inHost.group(1), false, path);
        }
        String[] names = path.split("/", 2);
        return checked(scheme + "://" + host, names[0], true, names.length == 2 ? names[1] : "");
    }

    private static S3Url checked(String service, String bucket, boolean pathStyle, String key) {
        try {
            URI uri = URI.create(service);
            if (uri.getHost() == null
                    || uri.getPort() > 65_535
                    || !BUCKET.matcher(bucket).matches()) {
                throw invalid();
            }
            return new S3Url(uri, bucket, pathStyle, URLDecoder.decode(key.replace("+", "%2B"), UTF_8));
        } catch (IllegalArgumentException e) {
            throw invalid();
        }
    }

    private static PenstockException invalid() {
        return new PenstockException(
                BAD_ARGUMENTS,
                "A URL of S3 must look like http://host/bucket/key, https://bucket.s3.region.amazonaws.com/key or s3://bucket/key,"
                        + " with no user or password in it, and with %25 for a percent sign");
    }

    public S3Url withKey(String other) {
        return new S3Url(service, bucket, pathStyle, other);
    }

    /** Present if the host names one. */
    public Optional<String> region() {
        Matcher region = REGION.matcher(service.getHost());
        return region.find() ? Optional.of(region.group(1)) : Optional.empty();
    }

    /** Whether it is Amazon's S3 in no particular region, so that the bucket's region decides the host. */
    public boolean isGlobal() {
        return service.equals(AMAZON);
    }

    @Override
    public String toString() {
        return pathStyle
                ? service + "/" + bucket + "/" + key
                : service.getScheme() + "://" + bucket + "." + service.getAuthority() + "/" + key;
    }
}
