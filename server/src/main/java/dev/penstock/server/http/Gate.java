package dev.penstock.server.http;

import static dev.penstock.internal.error.ErrorCode.ACCESS_DENIED;
import static dev.penstock.internal.error.ErrorCode.REQUIRED_PASSWORD;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.User;
import dev.penstock.server.access.ForeignPages;
import dev.penstock.server.access.Users;
import java.util.Optional;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** Lets a request through to its route, or answers it with the reason why not. */
final class Gate {
    /** Whom an open route answers. Credentials are not even looked at there. */
    private static final User ANYONE = new User("", true);

    private final ForeignPages foreignPages;
    private final Users users;

    Gate(ForeignPages foreignPages, Users users) {
        this.foreignPages = foreignPages;
        this.users = users;
    }

    /** @param parameters what is left of them once the credentials are taken out */
    record Pass(User user, Parameters parameters) {}

    /** Empty if the request has been refused. */
    Optional<Pass> admit(Exchange exchange, Route route) {
        Request request = exchange.request();
        try {
            foreignPages.refuse(request.getHeaders(), request.isSecure(), route.isOpen());
            Parameters parameters = new Parameters(request);
            User user =
                    route.isOpen() ? ANYONE : Credentials.takeFrom(parameters).signIn(users);
            return Optional.of(new Pass(user, parameters));
        } catch (PenstockException e) {
            // A page's script asks for the password itself, and a challenge would put the browser's dialog over it.
            if (e.code() == REQUIRED_PASSWORD && !request.getHeaders().contains("Sec-Fetch-Dest", "empty")) {
                exchange.headers().put(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"Penstock\", charset=\"UTF-8\"");
            }
            exchange.refuse(e.code() == ACCESS_DENIED ? HttpStatus.FORBIDDEN_403 : Errors.status(e.code()), e);
            return Optional.empty();
        }
    }
}
