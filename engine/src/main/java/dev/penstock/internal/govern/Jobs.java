package dev.penstock.internal.govern;

import static dev.penstock.internal.error.ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES;

import dev.penstock.internal.concurrent.Worker;
import dev.penstock.internal.error.PenstockException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The statements that are running. It caps their number, and ends those that are past their time or their client. */
public final class Jobs implements AutoCloseable {

    private static final Duration PAUSE = Duration.ofMillis(100);

    private final int cap;
    private final Set<Job> running = new LinkedHashSet<>();
    private final Set<Job> counted = new HashSet<>();
    private final Worker watchdog;

    public Jobs(int cap) {
        this.cap = cap;
        this.watchdog = new Worker("penstock-watchdog", PAUSE, () -> all().forEach(Job::enforce));
    }

    /** An urgent one does not count, so that an operator can see and end what fills the server. */
    public synchronized void admit(Job job, boolean urgent) {
        if (counted.size() >= cap && !urgent) {
            throw new PenstockException(
                    TOO_MANY_SIMULTANEOUS_QUERIES,
                    "The server is too busy: it runs %s statements at once. Try again, or raise max_concurrent_queries"
                            .formatted(cap));
        }
        running.add(job);
        if (!urgent) {
            counted.add(job);
        }
    }

    public synchronized void remove(Job job) {
        running.remove(job);
        counted.remove(job);
    }

    /** The oldest first. */
    public synchronized List<Job> all() {
        return List.copyOf(running);
    }

    @Override
    public void close() {
        watchdog.close();
    }
}
