package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.User;
import java.util.Optional;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Jetty's handler for the HTTP port. It finds a request's route, checks access, and calls the code that answers it. */
final class RequestRouter extends Handler.Abstract {
    private final AccessFilter access;
    private final StatementEndpoint statements;
    private final PageProvider pages;
    private final IcebergEndpoint iceberg;

    RequestRouter(AccessFilter access, StatementEndpoint statements, PageProvider pages, IcebergEndpoint iceberg) {
        this.access = access;
        this.statements = statements;
        this.pages = pages;
        this.iceberg = iceberg;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        String method = request.getMethod();
        boolean reads = HttpMethod.GET.is(method) || HttpMethod.HEAD.is(method);
        HttpExchange exchange = new HttpExchange(request, response, callback);
        Optional<HttpRouteKind> route = HttpRouteKind.of(request, reads);
        if (route.equals(Optional.of(HttpRouteKind.ICEBERG))) {
            iceberg.answer(exchange, callback);
        } else if (!reads && !HttpMethod.POST.is(method)) {
            exchange.refuse(HttpStatus.NOT_IMPLEMENTED_501, PenstockException.unsupported("HTTP method " + method));
        } else if (route.isEmpty()) {
            refuseMissing(exchange);
        } else {
            HttpLoginThrottling.then(
                    access.admit(exchange, route.get()),
                    callback,
                    admitted -> admitted.ifPresent(admission -> answer(route.get(), exchange, admission, reads)));
        }
        return true;
    }

    private void answer(HttpRouteKind route, HttpExchange exchange, AccessFilter.Admission admission, boolean reads) {
        switch (route) {
            case PING -> exchange.finishWithText(HttpStatus.OK_200, "Ok.\n");
            case READINESS, CONSOLE, METRICS -> answerWithPage(exchange, admission.user());
            case ICEBERG -> throw new IllegalStateException("The Iceberg catalog admits its own requests");
            case STATEMENT -> statements.answer(exchange, admission, reads);
        }
    }

    private void answerWithPage(HttpExchange exchange, User user) {
        try {
            pages.find(Request.getPathInContext(exchange.request()), user)
                    .ifPresentOrElse(exchange::finish, () -> refuseMissing(exchange));
        } catch (PenstockException e) {
            exchange.refuse(
                    e.errorCode() == ErrorCode.ACCESS_DENIED
                            ? HttpStatus.FORBIDDEN_403
                            : ErrorResponses.status(e.errorCode()),
                    e);
        }
    }

    private static void refuseMissing(HttpExchange exchange) {
        exchange.refuse(
                HttpStatus.NOT_FOUND_404,
                new PenstockException(
                        BAD_ARGUMENTS,
                        "There is nothing at %s. Send statements to / and health checks to /ping"
                                .formatted(Request.getPathInContext(exchange.request()))));
    }
}
