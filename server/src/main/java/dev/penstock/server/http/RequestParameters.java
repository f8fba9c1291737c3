package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * The parameters in a request's URL. Each {@code take} method removes the parameter that it reads, and those left at
 * the end are the statement's settings.
 */
final class RequestParameters {
    static final String QUERY = "query";

    private static final Pattern SEPARATOR = Pattern.compile("&");
    private static final Pattern HAS_QUERY = Pattern.compile("(^|&)query=");

    /** Each value has one character for each byte, because a statement need not be valid UTF-8. */
    private final Map<String, String> values = new LinkedHashMap<>();

    private final List<String> roles = new ArrayList<>();
    private final HttpFields headers;

    RequestParameters(Request request) {
        headers = request.getHeaders();
        for (String pair : SEPARATOR.split(new String(queryString(request).getBytes(UTF_8), ISO_8859_1), -1)) {
            if (!pair.isEmpty()) {
                int equals = pair.indexOf('=');
                String name = asText(unescaped(equals < 0 ? pair : pair.substring(0, equals)));
                add(name, equals < 0 ? "" : unescaped(pair.substring(equals + 1)));
            }
        }
    }

    /** The value has one character for each byte. */
    void add(String name, String value) {
        if (name.equals("role")) {
            present(value).ifPresent(roles::add);
            return;
        }
        String earlier = values.put(name, value);
        if (earlier != null && !earlier.equals(value)) {
            throw new PenstockException(BAD_ARGUMENTS, "Parameter " + name + " is given twice, with different values");
        }
    }

    static boolean hasQuery(Request request) {
        return HAS_QUERY.matcher(queryString(request)).find();
    }

    /** The statement's start and a newline, or nothing if it is all in the body. */
    byte[] takeQuery() {
        String query = values.remove(QUERY);
        return query == null || query.isEmpty() ? new byte[0] : (query + "\n").getBytes(ISO_8859_1);
    }

    /** An empty value counts as none. */
    Optional<String> take(String name) {
        return present(values.remove(name));
    }

    /** The values of {@code role}, the one parameter that may be repeated. */
    List<String> roles() {
        return List.copyOf(roles);
    }

    Optional<String> header(String name) {
        return present(headers.get(name));
    }

    boolean takeFlag(String name) {
        return takeFlag(name, false);
    }

    boolean takeFlag(String name, boolean defaultValue) {
        return take(name)
                .map(text -> switch (text.toLowerCase(Locale.ROOT)) {
                    case "1", "true" -> true;
                    case "0", "false" -> false;
                    default -> throw invalid(BAD_ARGUMENTS, name, text, "0 or 1");
                })
                .orElse(defaultValue);
    }

    long takeNumber(String name, long defaultValue, long maximum, ErrorCode refusal) {
        String text = take(name).orElse(null);
        if (text != null && (!text.matches("[0-9]{1,18}") || Long.parseLong(text) > maximum)) {
            throw invalid(
                    refusal, name, text, "a whole number" + (maximum == Long.MAX_VALUE ? "" : " up to " + maximum));
        }
        return text == null ? defaultValue : Long.parseLong(text);
    }

    /** What has not been taken. */
    Map<String, String> rest() {
        Map<String, String> rest = new LinkedHashMap<>();
        values.forEach((name, value) -> rest.put(name, asText(value)));
        return rest;
    }

    private static String queryString(Request request) {
        return Objects.requireNonNullElse(request.getHttpURI().getQuery(), "");
    }

    private static String unescaped(String escaped) {
        try {
            return URLDecoder.decode(escaped, ISO_8859_1);
        } catch (IllegalArgumentException e) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The URL has a % without two hexadecimal digits after it. Write % itself as %25", e);
        }
    }

    private static Optional<String> present(@Nullable String bytes) {
        return Optional.ofNullable(bytes).filter(value -> !value.isEmpty()).map(RequestParameters::asText);
    }

    private static String asText(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    private static PenstockException invalid(ErrorCode code, String name, String text, String expected) {
        return new PenstockException(
                code, "Parameter %s cannot be %s: expected %s".formatted(name, SqlQuoting.string(text), expected));
    }
}
