package dev.penstock.server.access;

import static dev.penstock.internal.error.ErrorCode.ABORTED;
import static dev.penstock.internal.error.ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES;

import dev.penstock.internal.error.PenstockException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Bounds what slow hashes take: one runs at a time, wrong passwords get half a core, and few threads wait. */
final class HashQueue {
    private static final int MOST_WAITERS = 128;

    private final Semaphore places = new Semaphore(MOST_WAITERS);
    private final ReentrantLock turn = new ReentrantLock(true);
    private long nextTurnNanos = System.nanoTime();

    static PenstockException full() {
        return new PenstockException(
                TOO_MANY_SIMULTANEOUS_QUERIES, "Too many passwords are waiting to be checked. Try again in a moment");
    }

    /** Runs the check, or waits for the thread that already does. */
    boolean await(Supplier<FutureTask<Boolean>> source) {
        if (!places.tryAcquire()) {
            throw full();
        }
        try {
            FutureTask<Boolean> check = source.get();
            check.run();
            return check.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof InterruptedException) {
                throw stopping(e);
            }
            throw new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw stopping(e);
        } finally {
            places.release();
        }
    }

    /** A wrong password is followed by a rest as long as its hash took. */
    boolean inTurn(BooleanSupplier hash) throws InterruptedException {
        turn.lockInterruptibly();
        try {
            TimeUnit.NANOSECONDS.sleep(nextTurnNanos - System.nanoTime());
            long startNanos = System.nanoTime();
            boolean right = hash.getAsBoolean();
            long endNanos = System.nanoTime();
            nextTurnNanos = right ? endNanos : endNanos + (endNanos - startNanos);
            return right;
        } finally {
            turn.unlock();
        }
    }

    private static PenstockException stopping(Exception cause) {
        return new PenstockException(ABORTED, "The server is stopping", cause);
    }
}
