package dev.penstock.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.server.testing.FixedAccounts;
import dev.penstock.spi.Account;
import dev.penstock.spi.PasswordHash;
import dev.penstock.spi.User;
import java.net.InetAddress;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class BearerTokensTest {
    private static final ClientAddress HERE = ClientAddress.of(InetAddress.getLoopbackAddress());

    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private boolean isAdmitted = true;
    private final Account ann = new Account(new User("ann", true), PasswordHash.NONE, address -> isAdmitted);
    private final Account bob = new Account(new User("bob", false), PasswordHash.NONE);
    private final BearerTokens tokens = withKey((byte) 1);

    private BearerTokens withKey(byte key) {
        return new BearerTokens(
                new Authenticator(AccessConfig.LOCAL.withAccounts(List.of(ann, bob)), FixedAccounts.NONE),
                () -> new byte[] {key},
                () -> now);
    }

    @Test
    void aTokenHoldsForAnHourWhileItsUserMaySignIn() {
        String token = tokens.issue(ann);
        now = now.plusSeconds(3599);
        assertThat(withKey((byte) 1).verify(token, HERE)).contains(ann);

        isAdmitted = false;
        assertThat(tokens.verify(token, HERE)).isEmpty();
        isAdmitted = true;
        now = now.plusSeconds(1);
        assertThat(tokens.verify(token, HERE)).isEmpty();
    }

    @Test
    void aTokenThatWasNotIssuedHereIsRefused() {
        String[] parts = tokens.issue(ann).split("-", -1);
        String otherName = tokens.issue(bob).split("-", -1)[0];

        assertThat(List.of(
                        "",
                        withKey((byte) 2).issue(ann),
                        String.join("-", otherName, parts[1], parts[2]),
                        String.join("-", parts[0] + "0", parts[1], parts[2]),
                        String.join("-", parts[0], parts[1] + "0", parts[2])))
                .allSatisfy(token -> assertThat(tokens.verify(token, HERE)).isEmpty());
    }
}
