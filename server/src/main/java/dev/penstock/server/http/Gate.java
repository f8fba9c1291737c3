package dev.penstock.server.http;

import static dev.penstock.internal.error.ErrorCode.ACCESS_DENIED;
import static dev.penstock.internal.error.ErrorCode.REQUIRED_PASSWORD;
import static dev.penstock.internal.error.ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.User;
import dev.penstock.server.access.ForeignPages;
import dev.penstock.server.access.TrustedProxies;
import dev.penstock.server.access.Users;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** Lets a request through to its route, or answers it with the reason why not. */
final class Gate {
    /** Whom an open route answers. Credentials are not even looked at there. */
    private static final User ANYONE = new User("", true);

    /** Clients and scrapers commonly give up after 10 s. */
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(8);

    private final ForeignPages foreignPages;
    private final Users users;
    private final Logins logins;

    Gate(ForeignPages foreignPages, Users users, TrustedProxies proxies) {
        this.foreignPages = foreignPages;
        this.users = users;
        this.logins = new Logins(LONGEST_DELAY, proxies);
    }

    /** @param parameters what is left of them once the credentials are taken out */
    record Pass(User user, Parameters parameters) {}

    /** Empty if the request has been refused. It is there at once, unless the password has to wait. */
    CompletableFuture<Optional<Pass>> admit(Exchange exchange, Route route) {
        Request request = exchange.request();
        try {
            foreignPages.refuse(request.getHeaders(), request.isSecure(), route.isOpen());
            Parameters parameters = new Parameters(request);
            if (route.isOpen()) {
                return CompletableFuture.completedFuture(Optional.of(new Pass(ANYONE, parameters)));
            }
            Credentials credentials = Credentials.takeFrom(parameters);
            return credentials.check(users, logins, request).thenApply(verdict -> switch (verdict) {
                case RIGHT -> Optional.of(new Pass(credentials.user(users), parameters));
                case WRONG -> refuse(exchange, credentials.refusal(users));
                case TOO_MANY -> refuseForNow(exchange);
            });
        } catch (PenstockException e) {
            return CompletableFuture.completedFuture(refuse(exchange, e));
        }
    }

    private static Optional<Pass> refuse(Exchange exchange, PenstockException error) {
        // A page's script asks for the password itself, and a challenge would put the browser's dialog over it.
        if (error.code() == REQUIRED_PASSWORD
                && !exchange.request().getHeaders().contains("Sec-Fetch-Dest", "empty")) {
            exchange.headers().put(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"Penstock\", charset=\"UTF-8\"");
        }
        exchange.refuse(error.code() == ACCESS_DENIED ? HttpStatus.FORBIDDEN_403 : Errors.status(error.code()), error);
        return Optional.empty();
    }

    private static Optional<Pass> refuseForNow(Exchange exchange) {
        exchange.headers().put(HttpHeader.RETRY_AFTER, LONGEST_DELAY.toSeconds());
        exchange.refuse(
                HttpStatus.TOO_MANY_REQUESTS_429,
                new PenstockException(
                        TOO_MANY_SIMULTANEOUS_QUERIES,
                        "Too many passwords from this address are waiting for their answer, so this one was not checked."
                                + " Try again in a moment. If the address is a proxy's, add it to trusted_proxies in the config"));
        return Optional.empty();
    }
}
