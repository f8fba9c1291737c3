package dev.penstock.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.net.InetAddresses;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoginThrottleTest {
    private static final Duration LONGEST = Duration.ofSeconds(8);
    private static final int PLACES = 256;
    private static final ClientAddress HERE = source("192.0.2.1");

    /** It starts just before the counter wraps, as that of a JVM may. */
    private long nanos = Long.MAX_VALUE - 1000;

    private final LoginThrottle throttle = new LoginThrottle(
            new Ticker() {
                @Override
                public long read() {
                    return nanos;
                }
            },
            LONGEST);

    @Test
    void aFewMistakesCostNothingAndAreForgotten() {
        for (int round = 0; round < 3; round++) {
            assertThat(fail(HERE, "admin", LoginThrottle.FREE_FAILURES)).isZero();
            assertThat(attempt(HERE, "admin", true)).isEqualTo(LoginThrottle.FAILURE_COST);
            pass(Duration.ofSeconds(2));
        }
    }

    @Test
    void aGuesserWhoWaitsForEachAnswerGetsFourASecond() {
        long start = nanos;
        for (int guess = 0; guess < LoginThrottle.FREE_FAILURES + 400; guess++) {
            pass(attempt(HERE, "admin", false));
        }

        assertThat(Duration.ofNanos(nanos - start)).isEqualTo(Duration.ofSeconds(100));
    }

    @Test
    void theRightPasswordWaitsAsLongAsAWrongOneAndNeitherAddsNorClears() {
        fail(HERE, "admin", 20);

        Duration right = attempt(HERE, "admin", true);
        assertThat(right).isPositive().isEqualTo(attempt(HERE, "admin", true)).isEqualTo(attempt(HERE, "admin", false));
    }

    @Test
    void noNumberOfFailuresLocksTheUserOut() {
        fail(HERE, "admin", 10_000);

        assertThat(attempt(HERE, "admin", true)).isEqualTo(LONGEST);
        assertThat(attempt(HERE, "grafana", true)).isZero();
        assertThat(attempt(source("192.0.2.2"), "admin", true)).isZero();
        pass(LONGEST);
        assertThat(attempt(HERE, "admin", true)).isZero();
    }

    /** Each round the guesser fills every place, and then waits for the answers that are due. */
    @Test
    void parallelGuessesAreBoundedToo() {
        Queue<Map.Entry<Duration, LoginThrottle.Attempt>> held = new PriorityQueue<>(Map.Entry.comparingByKey());
        int answered = 0;
        for (Duration now = Duration.ZERO; now.toSeconds() < 100; now = now.plusMillis(10)) {
            for (Optional<LoginThrottle.Attempt> next = begin(HERE, () -> false);
                    next.isPresent();
                    next = begin(HERE, () -> false)) {
                held.add(Map.entry(now.plus(next.get().delay(false)), next.get()));
            }
            while (!held.isEmpty() && held.peek().getKey().compareTo(now) <= 0) {
                held.remove().getValue().end();
                answered++;
            }
            pass(Duration.ofMillis(10));
        }

        assertThat(answered).isBetween(400, 32 * 100);
    }

    @Test
    void thoseWhoHangUpLoseTheirPlaces() {
        AtomicBoolean gone = new AtomicBoolean();
        IntStream.range(0, PLACES)
                .forEach(i -> assertThat(begin(HERE, gone::get)).isPresent());

        assertThat(begin(HERE, () -> false)).isEmpty();
        assertThat(begin(source("192.0.2.2"), () -> false)).isPresent();
        gone.set(true);
        pass(Duration.ofSeconds(1));
        assertThat(begin(HERE, () -> false)).isPresent();
    }

    @Test
    void changingAddressWithinAnIpv6PrefixGainsLittle() {
        IntStream.range(0, 10).forEach(i -> fail(source("2001:db8:1:1::" + i), "admin", 1));
        assertThat(attempt(source("2001:db8:1:1:ffff::1"), "admin", true)).isPositive();
        assertThat(attempt(source("2001:db8:1:2::1"), "admin", true)).isZero();

        IntStream.range(0, 1000).forEach(i -> fail(source("2001:db8:1:" + i + "::1"), "admin", 1));
        assertThat(attempt(source("2001:db8:1:ffff::1"), "admin", true)).isEqualTo(LONGEST);
        assertThat(attempt(source("2001:db8:2::1"), "admin", true)).isZero();
        assertThat(source("::ffff:192.0.2.1")).isEqualTo(HERE);
    }

    @Test
    void onlyTheLatestSourcesAreRemembered() {
        ClientAddress active = source("192.0.2.2");
        fail(HERE, "admin", 20);
        fail(active, "admin", 20);
        for (int i = 0; i < LoginThrottle.MAXIMUM_BACKLOGS; i++) {
            fail(i == 100 ? active : ClientAddress.of(InetAddresses.fromInteger(i)), "admin", 1);
        }

        assertThat(attempt(HERE, "admin", true)).isZero();
        assertThat(attempt(active, "admin", true)).isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            192.0.2.1 | 198.51.100.7                       | 192.0.2.1
            10.0.0.1  | 198.51.100.7                       | 198.51.100.7
            10.0.0.1  | 192.0.2.9, 198.51.100.7, 10.2.3.4  | 198.51.100.7
            10.0.0.1  | 198.51.100.7:4711                  | 198.51.100.7
            fd00::1   | [2001:db8::7]:4711                 | 2001:db8::7
            fd00::1   | 2001:db8::7                        | 2001:db8::7
            10.0.0.1  | 198.51.100.7, unknown              | 10.0.0.1
            10.0.0.1  | ''                                 | 10.0.0.1
            """)
    void onlyTrustedProxiesSayWhereARequestComesFrom(String peer, String header, String client) {
        assertThat(new TrustedProxies(List.of("10.0.0.0/8", "fd00::1"))
                        .client(InetAddresses.forString(peer), List.of(header)))
                .isEqualTo(InetAddresses.forString(client));
    }

    @ParameterizedTest
    @ValueSource(strings = {"proxy", "10.0.0.0/33", "10.0.0.1/8", ""})
    void aProxyIsAnAddressOrABlock(String block) {
        assertThatThrownBy(() -> new TrustedProxies(List.of(block)))
                .hasMessageContaining("trusted_proxies cannot hold");
    }

    private Optional<LoginThrottle.Attempt> begin(ClientAddress source, LoginThrottle.Caller caller) {
        return throttle.begin(source, "admin", caller);
    }

    /** Returns the delay of the last. */
    private Duration fail(ClientAddress source, String name, int times) {
        return IntStream.range(0, times)
                .mapToObj(i -> attempt(source, name, false))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private Duration attempt(ClientAddress source, String name, boolean right) {
        LoginThrottle.Attempt attempt =
                throttle.begin(source, name, () -> false).orElseThrow();
        Duration delay = attempt.delay(right);
        attempt.end();
        return delay;
    }

    private void pass(Duration time) {
        nanos += time.toNanos();
    }

    private static ClientAddress source(String address) {
        return ClientAddress.of(InetAddresses.forString(address));
    }
}
