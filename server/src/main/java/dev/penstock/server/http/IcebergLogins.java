package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;

import dev.penstock.PenstockException;
import dev.penstock.server.access.BearerTokens;
import dev.penstock.server.access.Logins;
import dev.penstock.spi.Account;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Fields;

/** The ways to sign in at the Iceberg catalog: those of a statement, and OAuth2's. A refusal fails the future, or is thrown. */
record IcebergLogins(Logins logins, HttpLoginThrottling throttled, BearerTokens tokens) {
    private static final String BEARER = "Bearer ";

    CompletableFuture<Account> signIn(Request request, RequestParameters parameters) {
        return parameters
                .header(HttpHeader.AUTHORIZATION.asString())
                .filter(header -> header.regionMatches(true, 0, BEARER, 0, BEARER.length()))
                .map(header ->
                        byToken(request, header.substring(BEARER.length()).strip()))
                .orElseGet(() -> byPassword(request, RequestCredentials.takeFrom(parameters)));
    }

    /**
     * For a request for a token. A client renews its token by an exchange, and sends its password along once the token has
     * expired. The new token is always for whoever signs in.
     */
    CompletableFuture<Account> signIn(Request request, RequestParameters parameters, Fields form) {
        Optional<String> id = Optional.ofNullable(form.getValue("client_id"));
        Optional<String> secret = Optional.ofNullable(form.getValue("client_secret"));
        Optional<String> subject = Optional.ofNullable(form.getValue("subject_token"));
        if (subject.isPresent() && !request.getHeaders().contains(HttpHeader.AUTHORIZATION)) {
            return byToken(request, subject.get());
        }
        return RequestCredentials.pair(id, secret)
                .map(credentials -> byPassword(request, credentials))
                .orElseGet(() -> signIn(request, parameters));
    }

    /** A signature cannot be guessed, so tokens need no throttle. */
    private CompletableFuture<Account> byToken(Request request, String token) {
        return CompletableFuture.completedFuture(tokens.verify(token, throttled.source(request))
                .orElseThrow(() -> new PenstockException(
                        AUTHENTICATION_FAILED, "The token has expired, or is not valid here. Ask for a new one")));
    }

    private CompletableFuture<Account> byPassword(Request request, RequestCredentials credentials) {
        Optional<Account> account = credentials.account(logins.users());
        return credentials.check(logins, throttled, request).thenApply(verdict -> switch (verdict) {
            case RIGHT -> account.orElseThrow(() -> credentials.refusal(logins.users()));
            case WRONG -> throw credentials.refusal(logins.users());
            case TOO_MANY -> throw Logins.tooManyWaiting();
        });
    }
}
