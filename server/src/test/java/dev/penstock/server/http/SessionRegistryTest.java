package dev.penstock.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.command.statement.Session;
import dev.penstock.spi.User;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SessionRegistryTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    private final SessionRegistry sessions = new SessionRegistry(now::get);

    @Test
    void theTimeoutCountsFromTheEndOfTheLastUse() {
        Session session = sessions.acquire(claim("a"));
        advance(TIMEOUT.multipliedBy(10));
        sessions.release(claim("a"), session);

        advance(TIMEOUT.minusSeconds(1));
        assertThat(use("a")).isSameAs(session);
        advance(TIMEOUT);
        assertThat(use("a")).isNotSameAs(session);
    }

    @Test
    void aFullTableTakesNewSessionsOnlyAsOldOnesExpire() {
        Session first = use("0");
        IntStream.range(1, SessionRegistry.LIMIT).forEach(number -> use(String.valueOf(number)));

        assertThatThrownBy(() -> use("new")).hasMessageContaining("holds 100000 sessions");
        assertThat(use("0")).isSameAs(first);
        advance(TIMEOUT);
        assertThat(use("new")).isNotNull();
    }

    private Session use(String id) {
        Session session = sessions.acquire(claim(id));
        sessions.release(claim(id), session);
        return session;
    }

    private void advance(Duration time) {
        now.set(now.get().plus(time));
    }

    private static SessionRegistry.SessionOptions claim(String id) {
        return new SessionRegistry.SessionOptions(new SessionRegistry.Id(User.DEFAULT, id), TIMEOUT, false, false);
    }
}
