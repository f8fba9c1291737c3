package dev.penstock.server.http;

import java.util.Optional;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/** The kinds of request that the HTTP port serves, and who may send each. */
enum Route {
    PING(Audience.ANYONE),
    READINESS(Audience.ANYONE),
    CONSOLE(Audience.ANYONE),
    METRICS(Audience.USERS),
    STATEMENT(Audience.USERS);

    enum Audience {
        /** The answer holds no data, and the request changes nothing. */
        ANYONE,
        /** Any signed-in user, read-only or not. The engine decides what a statement may do. */
        USERS
    }

    /** What Java's HttpURLConnection accepts unless it is told otherwise. It is no browser. */
    private static final String JAVA_DEFAULT_ACCEPT = "text/html, image/gif, image/jpeg,";

    private final Audience audience;

    Route(Audience audience) {
        this.audience = audience;
    }

    static Optional<Route> of(Request request, boolean reads) {
        String path = Request.getPathInContext(request);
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

    boolean isPublic() {
        return audience == Audience.ANYONE;
    }
}
