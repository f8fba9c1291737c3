package dev.penstock.internal.table.merge;

import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.ParquetWriter;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** The threads of merges, the one that expires and repairs parts, and the one that moves them. */
public final class BackgroundMerges implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(500);

    /** What a merge of 64 parts holds of their pages. */
    private static final long BYTES_PER_SLOT = 64L * ParquetWriter.PAGE_BYTES;

    private final ScheduledExecutorService timers =
            Executors.newScheduledThreadPool(3, task -> Threads.daemon("penstock-merge-timer", task));

    public BackgroundMerges(QueryEnvironment environment, Merger merger, int cores) {
        // Idle threads end by themselves.
        Executor threads = Executors.newCachedThreadPool(task -> Threads.daemon("penstock-merges", task));
        int slots = (int) Math.max(2, Math.min(cores / 2, MemoryBudget.MERGES.bytes() / BYTES_PER_SLOT));
        MergeScheduler merges = new MergeScheduler(
                environment, merger, new TableFailureBackoff(environment, timers::isShutdown), threads, slots);
        Threads.repeat(timers, PAUSE, merges::startDue);

        MoveScheduler moves = new MoveScheduler(environment, merger, timers::isShutdown);
        Threads.repeat(timers, PAUSE, () -> {
            boolean moved = true;
            while (moved) {
                moved = moves.moveDue();
            }
        });

        TableFailureBackoff failures = new TableFailureBackoff(environment, timers::isShutdown);
        LegacyPartRepairs repairs = new LegacyPartRepairs(environment, merger);
        TtlScheduler expiry = new TtlScheduler(environment, merger, failures);
        Threads.repeat(timers, PAUSE.multipliedBy(2), () -> {
            boolean worked = true;
            while (worked) {
                worked = expiry.expireDue();
                for (Table table : environment.transactions().latest().catalog().tables()) {
                    worked |= !repairs.isDoneWith(table)
                            && failures.allows(table)
                            && failures.attempt(table, () -> repairs.repairNext(table));
                }
            }
        });
    }

    /** Starts no further merge. One that runs ends when the executor is closed. */
    @Override
    public void close() {
        timers.shutdown();
    }
}
