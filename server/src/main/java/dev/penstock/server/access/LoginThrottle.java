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

    /** All hosts of an IPv6 /48 together may fail as often as this many single hosts. */
    static final int HOSTS_PER_SITE = 8;

    /** Beyond this many, the backlog that has not grown for longest is forgotten. */
    static final int MAXIMUM_BACKLOGS = 50_000;

    private static final int PARALLEL_ATTEMPTS_PER_SECOND = 32;
    private static final Duration HANG_UP_CHECK_INTERVAL = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(LoginThrottle.class);

    /** The client that waits for an attempt's answer. */
    public interface Caller {
        /** If it has hung up, makes sure that it gets no answer, and returns true. */
        boolean dropIfGone();
    }

    private record Key(String source, String name) {}

    private static final class Backlog {
        private long endNanos;
        private boolean isLogged;
    }

    private final class Waiting {
        private final Set<Attempt> attempts = new HashSet<>();
        private long nextCheckNanos = ticker.read();
    }

    private final Ticker ticker;
    private final Duration longestDelay;
    private final long maximumWaiting;
    private final Map<Key, Backlog> backlogs = new LinkedHashMap<>();
    private final Map<Key, Waiting> waiting = new HashMap<>();

    /** The longest delay must be shorter than the clients' timeouts, or a right password could never get in. */
    public LoginThrottle(Ticker ticker, Duration longestDelay) {
        this.ticker = ticker;
        this.longestDelay = longestDelay;
        this.maximumWaiting = PARALLEL_ATTEMPTS_PER_SECOND * longestDelay.toSeconds();
    }

    /**
     * Starts an attempt. Returns empty if too many attempts of this source and name are waiting. Then the password must not be checked.
     *
     * @param name a configured name or a fixed label, never raw text from a request, which could fill the memory
     */
    public Optional<Attempt> begin(ClientAddress source, String name, Caller caller) {
        Key key = new Key(source.host(), name);
        // These calls ask the network, so they are made outside the lock.
        dueForCheck(key).stream().filter(attempt -> attempt.caller.dropIfGone()).forEach(Attempt::end);
        synchronized (this) {
            Waiting queue = waiting.computeIfAbsent(key, unused -> new Waiting());
            if (queue.attempts.size() >= maximumWaiting) {
                return Optional.empty();
            }
            Attempt attempt = new Attempt(source, key, caller);
            queue.attempts.add(attempt);
            return Optional.of(attempt);
        }
    }

    /**
     * Returns the waiting attempts when their limit is reached, at most once a second, so that those whose clients have
     * disconnected can be dropped. A guesser could otherwise fill every place and leave.
     */
    private synchronized List<Attempt> dueForCheck(Key key) {
        Waiting queue = waiting.get(key);
        if (queue == null || queue.attempts.size() < maximumWaiting || ticker.read() - queue.nextCheckNanos < 0) {
            return List.of();
        }
        queue.nextCheckNanos = ticker.read() + HANG_UP_CHECK_INTERVAL.toNanos();
        return List.copyOf(queue.attempts);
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
            if (backlogs.size() > MAXIMUM_BACKLOGS) {
                backlogs.remove(backlogs.keySet().iterator().next());
            }
            if (owed > free && !backlog.isLogged) {
                backlog.isLogged = true;
                LOG.warn("Sign-ins as {} keep failing from {}, and are slowed down", key.name(), key.source());
            }
        }
        return Math.max(0, owed - free);
    }

    /** One sign-in that waits for its answer. It counts against the limit of waiting attempts until {@link #end}. */
    public final class Attempt {
        private final ClientAddress source;
        private final Key key;
        private final Caller caller;

        private Attempt(ClientAddress source, Key key, Caller caller) {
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
                waiting.computeIfPresent(key, (unused, queue) -> {
                    queue.attempts.remove(this);
                    return queue.attempts.isEmpty() ? null : queue;
                });
            }
        }
    }
}
