package dev.penstock.server.http;

import static dev.penstock.internal.error.ErrorCode.AUTHENTICATION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.error.PenstockException;
import java.util.Base64;
import java.util.Optional;
import org.eclipse.jetty.http.HttpHeader;

/** There is one user, {@code default}, with no password. Other credentials are refused, lest they seem to protect. */
final class Credentials {
    private static final String USER = "default";
    private static final String BASIC = "Basic ";

    private Credentials() {}

    /** Takes {@code user} and {@code password} out of the parameters. */
    static void check(Parameters parameters) {
        boolean inUrl = checkForm(parameters.take("user"), parameters.take("password"));
        boolean inHeaders =
                checkForm(parameters.header(ClickHouseHeaders.USER), parameters.header(ClickHouseHeaders.KEY));
        Optional<String> authorization = parameters.header(HttpHeader.AUTHORIZATION.asString());
        authorization.ifPresent(Credentials::checkAuthorization);
        if ((inUrl && inHeaders) || (authorization.isPresent() && (inUrl || inHeaders))) {
            throw refusal("Credentials are given in more than one form. Keep one");
        }
    }

    /** Whether this form was used. */
    private static boolean checkForm(Optional<String> user, Optional<String> password) {
        checkPair(user.orElse(USER), password.orElse(""));
        return user.isPresent();
    }

    private static void checkAuthorization(String header) {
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
        checkPair(colon < 0 ? pair : pair.substring(0, colon), colon < 0 ? "" : pair.substring(colon + 1));
    }

    private static void checkPair(String user, String password) {
        if (!user.isEmpty() && !user.equals(USER)) {
            throw refusal("A user other than default is not supported. Connect as default, with no password");
        }
        if (!password.isEmpty()) {
            throw refusal("A password is not supported. Connect as default, with no password");
        }
    }

    private static PenstockException refusal(String message) {
        return new PenstockException(AUTHENTICATION_FAILED, message);
    }
}
