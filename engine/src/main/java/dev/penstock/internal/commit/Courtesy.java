package dev.penstock.internal.commit;

import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.store.Outcome;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Leaves gaps for other nodes. A node that commits without a pause always knows the head before they do, and would
 * overtake them for ever. One thread at a time uses it.
 */
final class Courtesy {
    private static final int LONGEST_RUN = 8;
    private static final Duration LONGEST_GAP = Duration.ofMillis(100);

    private int run;
    private long gapNanos;
    private long endedNanos = System.nanoTime();

    Outcome inTurn(Snapshot head, Supplier<Outcome> commit) {
        run = System.nanoTime() - endedNanos < gapNanos ? run + 1 : 0;
        if (run >= LONGEST_RUN && head.hosts().size() > 1) {
            LockSupport.parkNanos(gapNanos);
            run = 0;
        }
        long startedNanos = System.nanoTime();
        Outcome outcome = commit.get();
        endedNanos = System.nanoTime();
        gapNanos = outcome instanceof Outcome.Applied
                ? Math.min(LONGEST_GAP.toNanos(), 2 * (endedNanos - startedNanos))
                : 0;
        return outcome;
    }
}
