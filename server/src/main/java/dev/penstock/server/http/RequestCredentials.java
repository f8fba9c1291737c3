package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.AUTHENTICATION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.server.access.Authenticator;
import dev.penstock.server.access.Logins;
import dev.penstock.spi.Account;
import dev.penstock.spi.User;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/** The name and the password in a request, each empty where it is left out. */
final class RequestCredentials {
    private static final String BASIC = "Basic ";

    private final String user;
    private final String password;

    private RequestCredentials(String user, String password) {
        this.user = user;
        this.password = password;
    }

    /** Takes {@code user} and {@code password} out of the parameters. */
    static RequestCredentials takeFrom(RequestParameters parameters) {
        List<RequestCredentials> forms = Stream.of(
                        pair(parameters.take("user"), parameters.take("password")),
                        pair(parameters.header(ClickHouseHeaders.USER), parameters.header(ClickHouseHeaders.KEY)),
                        parameters.header(HttpHeader.AUTHORIZATION.asString()).map(RequestCredentials::basic))
                .flatMap(Optional::stream)
                .toList();
        if (forms.size() > 1) {
            throw refusal("Credentials are given in more than one form. Keep one");
        }
        return forms.isEmpty() ? new RequestCredentials("", "") : forms.get(0);
    }

    CompletableFuture<HttpLoginThrottling.Verdict> check(
            Logins logins, HttpLoginThrottling throttled, Request request) {
        Authenticator users = logins.users();
        if (!users.isGuess(password)) {
            return users.accepts(user, password, throttled.source(request))
                    .thenApply(right -> right ? HttpLoginThrottling.Verdict.RIGHT : HttpLoginThrottling.Verdict.WRONG);
        }
        return throttled.check(request, logins.countedName(user), source -> users.accepts(user, password, source));
    }

    Optional<User> user(Authenticator users) {
        return users.find(user);
    }

    Optional<Account> account(Authenticator users) {
        return users.account(user);
    }

    PenstockException refusal(Authenticator users) {
        return users.refusal(user, password);
    }

    static Optional<RequestCredentials> pair(Optional<String> user, Optional<String> password) {
        return user.or(() -> password).map(given -> new RequestCredentials(user.orElse(""), password.orElse("")));
    }

    private static RequestCredentials basic(String header) {
        if (!header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            throw refusal("An Authorization scheme other than Basic is not supported");
        }
        String pair;
        try {
            pair = new String(
                    Base64.getDecoder().decode(header.substring(BASIC.length()).strip()), UTF_8);
        } catch (IllegalArgumentException e) {
            throw refusal("The Basic credentials are not valid Base64");
        }
        int colon = pair.indexOf(':');
        return colon < 0
                ? new RequestCredentials(pair, "")
                : new RequestCredentials(pair.substring(0, colon), pair.substring(colon + 1));
    }

    private static PenstockException refusal(String message) {
        return new PenstockException(AUTHENTICATION_FAILED, message);
    }
}
