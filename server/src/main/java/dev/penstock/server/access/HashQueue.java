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
 * Bounds what slow hashes take: one thread runs them, and wrong passwords get half of its time. Each line has one turn in a
 * round, so a guesser's long line holds up nobody else. No other thread waits.
 */
final class HashQueue {
    private record Check(BooleanSupplier hash, CompletableFuture<Boolean> verdict) {}

    private final Executor executor;
    private final Map<String, Set<Check>> lines = new LinkedHashMap<>();
    private boolean isRunning;

    HashQueue(Executor executor) {
        this.executor = executor;
    }

    /** Cancelling the result takes the check out of its line. */
    CompletableFuture<Boolean> add(String line, BooleanSupplier hash) {
        Check check = new Check(hash, new CompletableFuture<>());
        CompletableFuture<Boolean> unused = check.verdict().whenComplete((right, failure) -> remove(line, check));
        synchronized (this) {
            lines.computeIfAbsent(line, name -> new LinkedHashSet<>()).add(check);
            if (!isRunning) {
                isRunning = true;
                executor.execute(this::runAll);
            }
        }
        return check.verdict();
    }

    private synchronized void remove(String line, Check check) {
        Set<Check> checks = lines.get(line);
        if (checks != null && checks.remove(check) && checks.isEmpty()) {
            lines.remove(line);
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

    /** The first of the first line, which then goes to the back. */
    private synchronized @Nullable Check next() {
        isRunning = !lines.isEmpty();
        if (!isRunning) {
            return null;
        }
        String line = lines.keySet().iterator().next();
        Set<Check> checks = requireNonNull(lines.remove(line));
        lines.put(line, checks);
        return checks.iterator().next();
    }
}
