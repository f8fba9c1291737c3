package dev.penstock.server.http;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.error.PenstockException;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Decides what a request is for. */
final class Routes extends Handler.Abstract {
    private final StatementEndpoint statements;

    Routes(StatementEndpoint statements) {
        this.statements = statements;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        String path = Request.getPathInContext(request);
        String method = request.getMethod();
        boolean reads = HttpMethod.GET.is(method) || HttpMethod.HEAD.is(method);
        Exchange exchange = new Exchange(request, response, callback);
        if (!reads && !HttpMethod.POST.is(method)) {
            exchange.refuse(HttpStatus.NOT_IMPLEMENTED_501, PenstockException.unsupported("HTTP method " + method));
        } else if (path.equals("/ping") || (path.equals("/") && reads && !Parameters.hasQuery(request))) {
            exchange.finishWithText(HttpStatus.OK_200, "Ok.\n");
        } else if (path.equals("/")) {
            statements.answer(exchange, reads);
        } else {
            exchange.refuse(
                    HttpStatus.NOT_FOUND_404,
                    new PenstockException(
                            BAD_ARGUMENTS,
                            "There is nothing at " + path + ". Send statements to / and health checks to /ping"));
        }
        return true;
    }
}
