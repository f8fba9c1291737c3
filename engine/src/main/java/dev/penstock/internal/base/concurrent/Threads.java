package dev.penstock.internal.base.concurrent;

import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.FailureLog;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes, pauses and repeats work on daemon threads. */
public final class Threads {
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);

    /** Enough to analyze a statement of the greatest depth, and for DuckDB to plan it on the same stack. */
    private static final long STACK_BYTES = 16L << 20;

    private Threads() {}

    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }

    /** Idle threads end by themselves, so the pool needs no closing. */
    public static Executor pool(String name, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> daemon(name, task));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    public static void sleep(Duration pause) {
        try {
            TimeUnit.NANOSECONDS.sleep(pause.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(QUERY_WAS_CANCELLED, "The statement was interrupted while it waited", e);
        }
    }

    /** Runs a task again and again until the executor is shut down. A run that fails does not end the series. */
    public static void repeat(ScheduledExecutorService executor, Duration pause, Runnable task) {
        FailureLog failures = new FailureLog(LOG, "Background work", InstantSource.system());
        Runnable guarded = () -> {
            try {
                task.run();
                failures.ended("It works again");
            } catch (RuntimeException | OutOfMemoryError e) {
                failures.failed("It failed, and will be tried again: " + e.getMessage(), e);
            }
        };
        Future<?> unused =
                executor.scheduleWithFixedDelay(guarded, pause.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
    }
}
