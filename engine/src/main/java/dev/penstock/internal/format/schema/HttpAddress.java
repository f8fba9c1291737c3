package dev.penstock.internal.format.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A URL that SQL gives, which may have a user and a password. No error quotes it, or the value of a header. */
public final class HttpAddress {

    private static final Pattern URL = Pattern.compile("(?is)(https?://)(?:([^/?#]*)@)?([^?#]+)(\\?[^#]*)?");

    private final URI uri;
    private final String location;
    private final Optional<String> userAndPassword;

    public HttpAddress(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw malformed();
        }
        try {
            location = parts.group(1) + parts.group(3);
            uri = URI.create(location + Objects.requireNonNullElse(parts.group(4), ""));
            userAndPassword = Optional.ofNullable(parts.group(2))
                    .map(given -> given.contains(":") ? given : given + ":")
                    .map(given -> URLDecoder.decode(given.replace("+", "%2B"), UTF_8));
        } catch (IllegalArgumentException e) {
            // The cause quotes the text.
            throw malformed();
        }
        if (uri.getHost() == null || uri.getPort() > 65_535) {
            throw malformed();
        }
    }

    /** Without the credentials. */
    public URI uri() {
        return uri;
    }

    /** Without the credentials and the query. */
    public String location() {
        return location;
    }

    /** A GET that sends the URL's credentials. */
    public HttpRequest.Builder request() {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri);
        userAndPassword.ifPresent(pair -> authorize(request, pair));
        return request;
    }

    public static void authorize(HttpRequest.Builder request, String userAndPassword) {
        request.setHeader(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8)));
    }

    public static void addHeader(HttpRequest.Builder request, String name, String value) {
        try {
            request.header(name, value);
        } catch (IllegalArgumentException e) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The header " + SqlQuoting.string(name)
                            + " cannot be sent: its name is reserved, or it has a character that HTTP forbids");
        }
    }

    public static PenstockException malformed() {
        return new PenstockException(
                ErrorCode.BAD_ARGUMENTS,
                "A URL must have the form http[s]://[user:password@]host[:port][/path][?query]."
                        + " The host can have no underscore. Escape other characters, such as @ in the path as %40");
    }
}
