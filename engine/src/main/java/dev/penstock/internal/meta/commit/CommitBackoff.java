package dev.penstock.internal.meta.commit;

import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.store.CommitOutcome;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Makes a busy node pause between commits, so that other nodes get theirs in. A node that never pauses always knows the
 * latest head first, and would win every race. One thread at a time uses this.
 */
final class CommitBackoff {
    private static final int LONGEST_RUN = 8;
    private static final Duration LONGEST_GAP = Duration.ofMillis(100);
    private static final Duration LONGEST_RESERVATION = Duration.ofSeconds(30);

    private int run;
    private long gapNanos;
    private long endedNanos = System.nanoTime();
    private long reservedCommit = -1;
    private long reservedNanos;

    /**
     * Whether another process has reserved the next commit, and its time is not over. A large commit takes so long to
     * work out that small ones would otherwise always overtake it.
     */
    boolean mustWait(StoreHead head, UUID process) {
        StoreHead.Reservation reservation = head.reservation();
        if (reservation == null || reservation.process().equals(process)) {
            return false;
        }
        if (reservedCommit != head.commit()) {
            reservedCommit = head.commit();
            reservedNanos = System.nanoTime();
        }
        return Duration.ofNanos(System.nanoTime() - reservedNanos).toMillis() < reservation.millis();
    }

    /**
     * The reservation lasts long enough for another attempt like the last. It is capped, so that a frozen node does not
     * delay the others for long.
     */
    static StoreHead.Reservation reservation(UUID process, Duration lastAttempt) {
        return new StoreHead.Reservation(process, Math.min(LONGEST_RESERVATION.toMillis(), 4 * lastAttempt.toMillis()));
    }

    CommitOutcome sendWithBackoff(Snapshot head, Supplier<CommitOutcome> commit) {
        run = System.nanoTime() - endedNanos < gapNanos ? run + 1 : 0;
        if (run >= LONGEST_RUN && head.hosts().size() > 1) {
            LockSupport.parkNanos(gapNanos);
            run = 0;
        }
        long startedNanos = System.nanoTime();
        CommitOutcome outcome = commit.get();
        endedNanos = System.nanoTime();
        gapNanos = outcome instanceof CommitOutcome.Applied
                ? Math.min(LONGEST_GAP.toNanos(), 2 * (endedNanos - startedNanos))
                : 0;
        return outcome;
    }
}
