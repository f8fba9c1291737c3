package dev.penstock.server.access;

import com.google.common.base.Ticker;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Slows down the guessing of a password or a secret, by delaying answers. Thread-safe.
 *
 * <p>Failures are counted for each source and name together, so nobody elsewhere, and no other user at the same address, is
 * affected. Each failure adds a quarter of a second to their backlog, which time works off. A right password adds nothing, but
 * its answer waits as long as a wrong one's would, since a guesser could otherwise take silence for a no. The delay is capped,
 * so that the right password always gets in. The number of waiting attempts is capped too, since guesses could otherwise
 * sit out any delay in parallel.
 */
public final class LoginThrottle {
    static final int FREE_FAILURES = 5;
    static final Duration FAILURE_COST = Duration.ofMillis(250);

    /** The hosts of an IPv6 site together may fail as often as this many do alone. */
    static final int HOSTS_PER_SITE = 8;

    /** Beyond this many, the backlog that has not grown for longest is forgotten. */
    static final int MOST_BACKLOGS = 50_000;

    private static final int PARALLEL_ATTEMPTS_PER_SECOND = 32;
    private static final Duration HANG_UP_CHECK_INTERVAL = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(LoginThrottle.class);

    /** Who waits for an attempt's answer. */
    public interface Caller {
        /** If it has hung up, makes sure that it gets no answer, and returns true. */
        boolean dropIfGone();
    }

    private record Key(String source, String name) {}

    private static final class Backlog {
        private long endNanos;
        private boolean isLogged;
    }

    private static final class Waiting {
        private final Set<Attempt> attempts = new HashSet<>();
        private long nextCheckNanos;
    }

    private final Ticker ticker;
    private final Duration longestDelay;
    private final long mostWaiting;
    private final Map<Key, Backlog> backlogs = new LinkedHashMap<>();
    private final Map<Key, Waiting> waiting = new HashMap<>();

    /** The longest delay must be one that the callers sit out. */
    public LoginThrottle(Ticker ticker, Duration longestDelay) {
        this.ticker = ticker;
        this.longestDelay = longestDelay;
        this.mostWaiting = PARALLEL_ATTEMPTS_PER_SECOND * longestDelay.toSeconds();
    }

    /**
     * Nothing if too many attempts of this source and name are waiting. Then the password must not be checked.
     *
     * @param name one of a bounded set, so not whatever a request says
     */
    public Optional<Attempt> begin(Source source, String name, Caller caller) {
        Key key = new Key(source.host(), name);
        // These calls ask the network, so they are made outside the lock.
        dueForCheck(key).stream().filter(attempt -> attempt.caller.dropIfGone()).forEach(Attempt::end);
        synchronized (this) {
            Waiting line = waiting.computeIfAbsent(key, unused -> {
                Waiting fresh = new Waiting();
                fresh.nextCheckNanos = ticker.read();
                return fresh;
            });
            if (line.attempts.size() >= mostWaiting) {
                return Optional.empty();
            }
            Attempt attempt = new Attempt(source, key, caller);
            line.attempts.add(attempt);
            return Optional.of(attempt);
        }
    }

    /** Those who guess and hang up must not keep the places of those who wait. */
    private synchronized List<Attempt> dueForCheck(Key key) {
        Waiting line = waiting.get(key);
        if (line == null || line.attempts.size() < mostWaiting || ticker.read() - line.nextCheckNanos < 0) {
            return List.of();
        }
        line.nextCheckNanos = ticker.read() + HANG_UP_CHECK_INTERVAL.toNanos();
        return List.copyOf(line.attempts);
    }

    /** Returns the delay that the failures before this attempt have earned. */
    private long charge(Key key, int hosts, boolean failed) {
        long now = ticker.read();
        long cost = FAILURE_COST.toNanos() / hosts;
        long free = FAILURE_COST.toNanos() * FREE_FAILURES - cost;
        Backlog backlog = backlogs.get(key);
        long owed = backlog == null ? 0 : Math.max(0, backlog.endNanos - now);
        if (failed) {
            backlogs.remove(key);
            backlog = backlog == null || owed == 0 ? new Backlog() : backlog;
            backlog.endNanos = now + Math.min(owed + cost, free + longestDelay.toNanos());
            backlogs.put(key, backlog);
            if (backlogs.size() > MOST_BACKLOGS) {
                backlogs.remove(backlogs.keySet().iterator().next());
            }
            if (owed > free && !backlog.isLogged) {
                backlog.isLogged = true;
                LOG.warn("Sign-ins as {} keep failing from {}, and are slowed down", key.name(), key.source());
            }
        }
        return Math.max(0, owed - free);
    }

    /** One password on its way to an answer. It holds its place until it ends. */
    public final class Attempt {
        private final Source source;
        private final Key key;
        private final Caller caller;

        private Attempt(Source source, Key key, Caller caller) {
            this.source = source;
            this.key = key;
            this.caller = caller;
        }

        /** Takes note of the check's result, and says how long the answer must wait. */
        public Duration delay(boolean right) {
            synchronized (LoginThrottle.this) {
                long nanos = charge(key, 1, !right);
                if (!source.site().equals(source.host())) {
                    nanos = Math.max(nanos, charge(new Key(source.site(), key.name()), HOSTS_PER_SITE, !right));
                }
                return Duration.ofNanos(nanos);
            }
        }

        public void end() {
            synchronized (LoginThrottle.this) {
                waiting.computeIfPresent(key, (unused, line) -> {
                    line.attempts.remove(this);
                    return line.attempts.isEmpty() ? null : line;
                });
            }
        }
    }
}
