package dev.penstock.server.http;

import dev.penstock.server.iceberg.RestCatalog;
import java.util.Optional;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/** The kinds of request that the HTTP port serves, and who may send each. */
enum HttpRouteKind {
    PING,
    READINESS,
    CONSOLE,
    METRICS,
    ICEBERG,
    STATEMENT;

    /** What Java's HttpURLConnection accepts unless it is told otherwise. It is no browser. */
    private static final String JAVA_DEFAULT_ACCEPT = "text/html, image/gif, image/jpeg,";

    static Optional<HttpRouteKind> of(Request request, boolean reads) {
        String path = Request.getPathInContext(request);
        if ((path + "/").startsWith(RestCatalog.ROOT + "/")) {
            return Optional.of(ICEBERG);
        }
        return switch (path) {
            case "/ping" -> Optional.of(PING);
            case "/ready" -> Optional.of(READINESS);
            case "/metrics" -> Optional.of(METRICS);
            case "/" ->
                Optional.of(
                        !reads || RequestParameters.hasQuery(request)
                                ? STATEMENT
                                : isBrowser(request) ? CONSOLE : PING);
            default -> Optional.of(CONSOLE).filter(route -> path.startsWith("/console/"));
        };
    }

    private static boolean isBrowser(Request request) {
        String accept = request.getHeaders().get(HttpHeader.ACCEPT);
        return accept != null && accept.contains("text/html") && !accept.startsWith(JAVA_DEFAULT_ACCEPT);
    }

    /**
     * Whether anyone may send it, since the answer holds no data and the request changes nothing. The other routes are
     * for any signed-in user, read-only or not: the engine decides what a user may do and see.
     */
    boolean isPublic() {
        return this == PING || this == READINESS || this == CONSOLE;
    }
}
