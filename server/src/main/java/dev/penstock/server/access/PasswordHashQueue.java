package dev.penstock.server.access;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs slow password hashes on one thread, so that they take at most one core and block no request thread. After a
 * wrong password the thread rests for as long as the hash took. Each caller has its own queue, and the queues take
 * turns, so a guesser with many attempts does not delay other callers.
 */
final class PasswordHashQueue {
    private record Check(BooleanSupplier hash, CompletableFuture<Boolean> verdict) {}

    private final Executor executor;
    private final Map<String, Set<Check>> queues = new LinkedHashMap<>();
    private boolean isRunning;

    PasswordHashQueue(Executor executor) {
        this.executor = executor;
    }

    /** Queues a check for a caller. Cancelling the returned future removes the check from the queue. */
    CompletableFuture<Boolean> add(String caller, BooleanSupplier hash) {
        Check check = new Check(hash, new CompletableFuture<>());
        CompletableFuture<Boolean> unused = check.verdict().whenComplete((right, failure) -> remove(caller, check));
        synchronized (this) {
            queues.computeIfAbsent(caller, name -> new LinkedHashSet<>()).add(check);
            if (!isRunning) {
                isRunning = true;
                executor.execute(this::runAll);
            }
        }
        return check.verdict();
    }

    private synchronized void remove(String caller, Check check) {
        Set<Check> checks = queues.get(caller);
        if (checks != null && checks.remove(check) && checks.isEmpty()) {
            queues.remove(caller);
        }
    }

    private void runAll() {
        for (Check check = next(); check != null; check = next()) {
            long startNanos = System.nanoTime();
            try {
                boolean right = check.hash().getAsBoolean();
                check.verdict().complete(right);
                if (!right) {
                    LockSupport.parkNanos(System.nanoTime() - startNanos);
                }
            } catch (RuntimeException | OutOfMemoryError e) {
                check.verdict().completeExceptionally(e);
            }
        }
    }

    /** Returns the oldest check of the caller whose turn it is, and moves that caller to the back. */
    private synchronized @Nullable Check next() {
        isRunning = !queues.isEmpty();
        if (!isRunning) {
            return null;
        }
        String caller = queues.keySet().iterator().next();
        Set<Check> checks = requireNonNull(queues.remove(caller));
        queues.put(caller, checks);
        return checks.iterator().next();
    }
}
