package dev.penstock.internal.exec.job;

import static dev.penstock.spi.ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.concurrent.PeriodicWorker;
import dev.penstock.internal.base.concurrent.Threads;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The statements that are running. It caps their number, and cancels those that have timed out or lost their client.
 */
public final class RunningQueries implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(100);

    private static final Duration CLOSE_DEADLINE = Duration.ofMillis(1500);

    private final int cap;
    private final QueryQueue queue;
    private final Set<QueryJob> running = new LinkedHashSet<>();
    private final Set<QueryJob> counted = new HashSet<>();
    private final Set<QueryJob> inReservedSlots = new HashSet<>();
    private final PeriodicWorker watchdog;
    private boolean closed;

    public RunningQueries(int cap, QueryQueue queue) {
        this.queue = queue;
        this.cap = cap;
        this.watchdog = new PeriodicWorker("penstock-watchdog", PAUSE, () -> all().forEach(QueryJob::enforce));
    }

    /**
     * Registers a job, or refuses it if the server is at its cap. A job may run outside the cap while fewer than {@code reservedSlots} others do, which lets an operator list and kill queries on a full server.
     */
    public synchronized void admit(QueryJob job, int reservedSlots) {
        boolean urgent = inReservedSlots.size() < reservedSlots;
        if (closed) {
            throw PenstockException.shuttingDown();
        }
        if (counted.size() >= cap && !urgent) {
            throw new PenstockException(
                    TOO_MANY_SIMULTANEOUS_QUERIES,
                    "The server is too busy: it runs %s statements at once. Try again, or raise max_concurrent_queries"
                            .formatted(cap));
        }
        running.add(job);
        (urgent ? inReservedSlots : counted).add(job);
    }

    /** From now on an admitted job takes turns with the other queries. */
    public void subjectToQueue(QueryJob job) {
        job.setTicket(queue.issueTicket());
    }

    /** Runs a node's share of a statement that was given ON CLUSTER. That has been admitted, so the cap does not apply. */
    public void runAdmitted(QueryJob job, Runnable work) {
        synchronized (this) {
            if (closed) {
                throw PenstockException.shuttingDown();
            }
            running.add(job);
        }
        try {
            work.run();
        } finally {
            remove(job);
        }
    }

    public synchronized void remove(QueryJob job) {
        job.releaseTurn();
        running.remove(job);
        counted.remove(job);
        inReservedSlots.remove(job);
    }

    /** The oldest first. */
    public synchronized List<QueryJob> all() {
        return List.copyOf(running);
    }

    /** Cancels them all, and gives them a moment to let go of the data directory. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        PenstockException reason = PenstockException.shuttingDown();
        all().forEach(job -> job.cancel(reason.errorCode(), reason.getMessage()));
        long start = System.nanoTime();
        while (!all().isEmpty() && System.nanoTime() - start < CLOSE_DEADLINE.toNanos()) {
            Threads.sleep(Duration.ofMillis(10));
        }
        watchdog.close();
    }
}
