package dev.penstock.internal.base.concurrent;

import dev.penstock.internal.base.error.FailureLog;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that runs a task periodically, and at once when it is woken. A failed run is logged, and the next follows.
 */
public final class PeriodicWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PeriodicWorker.class);

    private final Semaphore wakings = new Semaphore(1);
    private volatile boolean closed;

    public PeriodicWorker(String name, Duration longestPause, Runnable task) {
        Threads.daemon(name, () -> run(longestPause, task, new FailureLog(LOG, name, InstantSource.system())))
                .start();
    }

    private void run(Duration longestPause, Runnable task, FailureLog failures) {
        while (awaitWaking(longestPause)) {
            try {
                task.run();
                failures.ended("It works again");
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
                if (!closed) {
                    failures.failed("It failed, and will be tried again: " + e.getMessage(), e);
                }
            }
        }
    }

    private boolean awaitWaking(Duration longestPause) {
        try {
            if (wakings.tryAcquire(longestPause.toMillis(), TimeUnit.MILLISECONDS)) {
                wakings.drainPermits();
            }
            return !closed;
        } catch (InterruptedException e) {
            return false;
        }
    }

    public void wake() {
        wakings.release();
    }

    /** Does not wait for a task that is running. */
    @Override
    public void close() {
        closed = true;
        wake();
    }
}
