package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.penstock.PenstockException;
import dev.penstock.server.access.BearerTokens;
import dev.penstock.server.access.CrossOriginGuard;
import dev.penstock.server.iceberg.RestCatalog;
import dev.penstock.server.iceberg.RestResponse;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.request.RequestErrors;
import dev.penstock.spi.User;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.FormFields;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Fields;
import org.eclipse.jetty.util.Promise;
import org.eclipse.jetty.util.thread.Invocable;

/** Answers below /iceberg. It checks access by itself, since it also takes tokens, and its refusals have Iceberg's form. */
record IcebergEndpoint(
        CrossOriginGuard crossOrigin, IcebergLogins logins, ActiveRequests running, RestCatalog catalog) {
    private static final String TOKENS = RestCatalog.ROOT + "/v1/oauth/tokens";
    private static final Set<String> GRANT_TYPES =
            Set.of("client_credentials", "urn:ietf:params:oauth:grant-type:token-exchange");
    private static final int MOST_FORM_FIELDS = 32;
    private static final int LONGEST_FORM_BYTES = 16 << 10;

    void answer(HttpExchange exchange, Callback callback) {
        CompletableFuture<RestResponse> response = completedFuture(exchange.request())
                .thenCompose(this::respond)
                .exceptionally(failure -> RestResponse.of(refusal(failure)));
        HttpLoginThrottling.then(response, callback, answer -> {
            if (answer.status() == HttpStatus.UNAUTHORIZED_401) {
                exchange.headers().put(HttpHeader.WWW_AUTHENTICATE, "Bearer realm=\"Penstock\"");
            }
            exchange.headers().put(HttpHeader.CACHE_CONTROL, "no-store");
            exchange.finish(TextResponse.of(answer.status(), "application/json", answer.json()));
        });
    }

    private CompletableFuture<RestResponse> respond(Request request) {
        crossOrigin.check(request.getHeaders(), request.isSecure(), false);
        RequestParameters parameters = new RequestParameters(request);
        if (HttpMethod.POST.is(request.getMethod())
                && request.getHttpURI().getPath().equals(TOKENS)) {
            return form(request)
                    .thenCompose(form -> issueToken(request, parameters, form))
                    .exceptionally(failure -> tokenError(refusal(failure)));
        }
        return logins.signIn(request, parameters).thenApply(account -> call(account.user(), request, parameters));
    }

    private RestResponse call(User user, Request request, RequestParameters parameters) {
        running.enter();
        try {
            return catalog.answer(
                    user, request.getMethod(), request.getHttpURI().getPath(), parameters.take("parent"));
        } finally {
            running.leave();
        }
    }

    /** Nobody has signed in yet, so a slow client must hold no thread. */
    private static CompletableFuture<Fields> form(Request request) {
        CompletableFuture<Fields> form = new CompletableFuture<>();
        FormFields.onFields(
                request,
                UTF_8,
                MOST_FORM_FIELDS,
                LONGEST_FORM_BYTES,
                Promise.Invocable.from(
                        Invocable.InvocationType.BLOCKING,
                        form::complete,
                        // The cause is left out, since it may quote the password.
                        failure -> form.completeExceptionally(new PenstockException(
                                BAD_ARGUMENTS, "The body must be a URL-encoded form of at most 16 KiB"))));
        return form;
    }

    private CompletableFuture<RestResponse> issueToken(Request request, RequestParameters parameters, Fields form) {
        if (!GRANT_TYPES.contains(String.valueOf(form.getValue("grant_type")))) {
            return completedFuture(oauthError(
                    HttpStatus.BAD_REQUEST_400,
                    "unsupported_grant_type",
                    new PenstockException(
                            BAD_ARGUMENTS, "grant_type must be client_credentials, or a token exchange")));
        }
        return logins.signIn(request, parameters, form)
                .thenApply(account -> RestResponse.of(
                        HttpStatus.OK_200,
                        Map.of(
                                "access_token",
                                logins.tokens().issue(account),
                                "token_type",
                                "bearer",
                                "expires_in",
                                BearerTokens.LIFETIME.toSeconds(),
                                "issued_token_type",
                                "urn:ietf:params:oauth:token-type:access_token")));
    }

    /** OAuth2 has a form of its own for what is the client's fault. */
    private static RestResponse tokenError(PenstockException error) {
        RestResponse general = RestResponse.of(error);
        return switch (general.status()) {
            case HttpStatus.BAD_REQUEST_400 -> oauthError(general.status(), "invalid_request", error);
            case HttpStatus.UNAUTHORIZED_401 -> oauthError(general.status(), "invalid_client", error);
            default -> general;
        };
    }

    private static RestResponse oauthError(int status, String name, PenstockException error) {
        return RestResponse.of(status, Map.of("error", name, "error_description", RestResponse.message(error)));
    }

    /** A client that has hung up gets no answer, so that failure is passed on. */
    private static PenstockException refusal(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof EofException) {
            throw new CompletionException(cause);
        }
        return cause instanceof PenstockException known ? known : RequestErrors.unexpected(RestCatalog.ROOT, cause);
    }
}
