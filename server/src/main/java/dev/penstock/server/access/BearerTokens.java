package dev.penstock.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.spi.Account;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * OAuth2's bearer tokens. A token is a user's name and a time, signed with the store's key and the user's password hash. So
 * none is stored, each holds on all nodes and across restarts, and a new password ends them.
 */
public final class BearerTokens {
    public static final Duration LIFETIME = Duration.ofHours(1);

    /** It has no dots, since clients would take it for a JSON Web Token. */
    private static final Pattern TOKEN = Pattern.compile("(\\p{XDigit}++)-([0-9]{1,18})-\\p{XDigit}{64}");

    private final Authenticator users;
    private final Supplier<byte[]> key;
    private final InstantSource clock;

    public BearerTokens(Authenticator users, Supplier<byte[]> key, InstantSource clock) {
        this.users = users;
        this.key = key;
        this.clock = clock;
    }

    public String issue(Account account) {
        return token(account, clock.instant().plus(LIFETIME).getEpochSecond());
    }

    /** The account that the token was issued for, if that may still sign in from there. */
    public Optional<Account> verify(String token, ClientAddress source) {
        Matcher parts = TOKEN.matcher(token);
        if (!parts.matches() || parts.group(1).length() % 2 != 0) {
            return Optional.empty();
        }
        long expiry = Long.parseLong(parts.group(2));
        return users.admitted(new String(HexFormat.of().parseHex(parts.group(1)), UTF_8), source)
                .filter(account -> clock.instant().getEpochSecond() < expiry
                        && MessageDigest.isEqual(token(account, expiry).getBytes(UTF_8), token.getBytes(UTF_8)));
    }

    private String token(Account account, long expirySeconds) {
        String claims = HexFormat.of().formatHex(account.user().name().getBytes(UTF_8)) + "-" + expirySeconds;
        return claims + "-" + account.password().sign(key.get(), account.user().id() + claims);
    }
}
