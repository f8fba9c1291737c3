package dev.penstock.server.tcp;

import dev.penstock.PenstockException;
import dev.penstock.spi.NativeBlock;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Passes the blocks of an INSERT from the thread that reads the connection to the thread of the statement. It holds one block,
 * so a client that sends faster than the statement stores is made to wait.
 */
final class InsertBlockQueue {
    private @Nullable NativeBlock waiting;
    private @Nullable PenstockException failure;
    private volatile boolean isAwaited;

    /** Drops the block if the handover has been broken off. */
    synchronized void put(NativeBlock block) throws InterruptedException {
        while (waiting != null && failure == null) {
            wait();
        }
        if (failure == null) {
            waiting = block;
            notifyAll();
        }
    }

    synchronized NativeBlock take() throws InterruptedIOException {
        isAwaited = true;
        try {
            while (waiting == null) {
                if (failure != null) {
                    throw failure;
                }
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } finally {
            isAwaited = false;
        }
        NativeBlock taken = waiting;
        waiting = null;
        notifyAll();
        return taken;
    }

    /** No more blocks pass. A statement that asks for one more than it was given fails for the first reason. */
    synchronized void breakOff(PenstockException reason) {
        if (failure == null) {
            failure = reason;
        }
        notifyAll();
    }

    /** Whether the statement is waiting for its client. */
    boolean isAwaited() {
        return isAwaited;
    }
}
