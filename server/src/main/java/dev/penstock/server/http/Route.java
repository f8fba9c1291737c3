package dev.penstock.server.http;

import java.util.Optional;
import org.eclipse.jetty.server.Request;

/** What a request can be for, and who may ask for it. */
enum Route {
    PING(Audience.ANYONE),
    STATEMENT(Audience.USERS);

    enum Audience {
        /** The answer holds no data, and the request changes nothing. */
        ANYONE,
        /** Read-only ones too. What a statement may do is for the engine to say. */
        USERS
    }

    private final Audience audience;

    Route(Audience audience) {
        this.audience = audience;
    }

    static Optional<Route> of(Request request, boolean reads) {
        return switch (Request.getPathInContext(request)) {
            case "/ping" -> Optional.of(PING);
            case "/" -> Optional.of(reads && !Parameters.hasQuery(request) ? PING : STATEMENT);
            default -> Optional.empty();
        };
    }

    boolean isOpen() {
        return audience == Audience.ANYONE;
    }
}
