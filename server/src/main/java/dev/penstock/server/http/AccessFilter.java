package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.ACCESS_DENIED;
import static dev.penstock.spi.ErrorCode.REQUIRED_PASSWORD;

import dev.penstock.PenstockException;
import dev.penstock.server.access.Authenticator;
import dev.penstock.server.access.CrossOriginGuard;
import dev.penstock.server.access.Logins;
import dev.penstock.server.access.TrustedProxies;
import dev.penstock.spi.User;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** Checks a request's origin and credentials before it is routed, and sends the refusal if a check fails. */
final class AccessFilter {
    /** The user of routes that need no credentials, such as /ping. */
    private static final User ANYONE = new User("", true);

    private final CrossOriginGuard crossOrigin;
    private final Logins logins;
    private final HttpLoginThrottling throttled;

    AccessFilter(CrossOriginGuard crossOrigin, Logins logins, TrustedProxies proxies) {
        this.crossOrigin = crossOrigin;
        this.logins = logins;
        this.throttled = new HttpLoginThrottling(logins.throttle(), proxies);
    }

    /** An admitted request: its user, and its parameters without the credentials. */
    record Admission(User user, RequestParameters parameters) {}

    /**
     * Completes empty if the request has been refused. The future is already complete unless the password is being
     * hashed or throttled.
     */
    CompletableFuture<Optional<Admission>> admit(HttpExchange exchange, HttpRouteKind route) {
        Request request = exchange.request();
        try {
            crossOrigin.check(request.getHeaders(), request.isSecure(), route.isPublic());
            RequestParameters parameters = new RequestParameters(request);
            if (route.isPublic()) {
                return CompletableFuture.completedFuture(Optional.of(new Admission(ANYONE, parameters)));
            }
            RequestCredentials credentials = RequestCredentials.takeFrom(parameters);
            Authenticator users = logins.users();
            Optional<User> user = credentials.user(users);
            return credentials.check(logins, throttled, request).thenApply(verdict -> switch (verdict) {
                case RIGHT ->
                    user.map(found -> new Admission(found, parameters))
                            .or(() -> refuse(exchange, credentials.refusal(users)));
                case WRONG -> refuse(exchange, credentials.refusal(users));
                case TOO_MANY -> refuseForNow(exchange);
            });
        } catch (PenstockException e) {
            return CompletableFuture.completedFuture(refuse(exchange, e));
        }
    }

    private static Optional<Admission> refuse(HttpExchange exchange, PenstockException error) {
        // A page's script asks for the password itself, and a challenge would put the browser's dialog over it.
        if (error.errorCode() == REQUIRED_PASSWORD
                && !exchange.request().getHeaders().contains("Sec-Fetch-Dest", "empty")) {
            exchange.headers().put(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"Penstock\", charset=\"UTF-8\"");
        }
        exchange.refuse(
                error.errorCode() == ACCESS_DENIED
                        ? HttpStatus.FORBIDDEN_403
                        : ErrorResponses.status(error.errorCode()),
                error);
        return Optional.empty();
    }

    private static Optional<Admission> refuseForNow(HttpExchange exchange) {
        exchange.headers().put(HttpHeader.RETRY_AFTER, Logins.LONGEST_DELAY.toSeconds());
        exchange.refuse(HttpStatus.TOO_MANY_REQUESTS_429, Logins.tooManyWaiting());
        return Optional.empty();
    }
}
