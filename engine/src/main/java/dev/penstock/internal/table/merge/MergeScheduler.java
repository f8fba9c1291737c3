package dev.penstock.internal.table.merge;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.table.merge.PartitionSchedule.TablePartition;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * Starts the merges that are due, as many at once as it has slots, and the most crowded partition's first. Each has
 * reserved its parts, so no two overlap. Large merges leave a slot free, so that new parts do not pile up behind them.
 */
final class MergeScheduler {
    private static final long SMALL_MERGE_BYTES = 32L << 20;
    private static final long LARGE_MERGE_BYTES = 4L << 30;

    /** While consumers are behind, a partition with no more parts than this gets no large merge. */
    private static final int TOLERATED_PARTS = 50;

    private final QueryEnvironment environment;
    private final Merger merger;
    private final TableFailureBackoff failures;
    private final Executor threads;
    private final int slots;
    private final PartitionSchedule schedule = new PartitionSchedule();
    private int runningSmall;
    private int runningLarge;

    /** @param slots at least two */
    MergeScheduler(
            QueryEnvironment environment, Merger merger, TableFailureBackoff failures, Executor threads, int slots) {
        this.environment = environment;
        this.merger = merger;
        this.failures = failures;
        this.threads = threads;
        this.slots = slots;
    }

    /** To be called regularly, since merges also become due with time. */
    synchronized void startDue() {
        Snapshot snapshot = environment.transactions().latest();
        Instant now = environment.clock().instant();
        List<TablePartition> partitions = new ArrayList<>(schedule.due(snapshot, now));
        partitions.sort(Comparator.comparingInt(key -> -key.parts(snapshot).size()));
        for (TablePartition key : partitions) {
            if (MergeSelector.isSettled(key.parts(snapshot), LARGE_MERGE_BYTES, now)) {
                schedule.dismiss(key);
            } else if (failures.allows(snapshot.table(key.table()).orElseThrow())) {
                startAll(key, key.parts(snapshot).size());
            }
        }
    }

    private void startAll(TablePartition partition, int partCount) {
        boolean yields = environment.backlog().exists();
        int usable = yields ? Math.max(2, slots / 4) : slots;
        boolean started = true;
        while (started && runningSmall + runningLarge < usable) {
            boolean allowsLarge = runningLarge < usable - 1 && (!yields || partCount > TOLERATED_PARTS);
            started = start(partition, false) || (allowsLarge && start(partition, true));
        }
    }

    private boolean start(TablePartition partition, boolean isLarge) {
        Snapshots.Pin pin = environment.transactions().pin();
        boolean started = false;
        try {
            started = start(partition, isLarge, pin);
            return started;
        } finally {
            if (!started) {
                pin.close();
            }
        }
    }

    /** A merge that starts takes the pin over. */
    private boolean start(TablePartition partition, boolean isLarge, Snapshots.Pin pin) {
        Snapshot snapshot = pin.snapshot();
        Optional<List<Part>> inputs = snapshot.table(partition.table())
                .flatMap(table -> merger.reserveNext(
                        table, partition.parts(snapshot), isLarge ? LARGE_MERGE_BYTES : SMALL_MERGE_BYTES, snapshot));
        if (inputs.isEmpty()) {
            return false;
        }
        try {
            threads.execute(() -> run(inputs.get(), pin, isLarge));
        } catch (RuntimeException | Error e) {
            environment.transactions().locks().release(inputs.get());
            throw e;
        }
        count(isLarge, 1);
        return true;
    }

    private void run(List<Part> inputs, Snapshots.Pin pin, boolean isLarge) {
        boolean merged;
        try (pin) {
            Table table = pin.snapshot().table(inputs.get(0).table()).orElseThrow();
            merged = failures.attempt(table, () -> merger.mergeInBackground(inputs, pin.snapshot()));
        } finally {
            count(isLarge, -1);
        }
        if (merged) {
            startDue();
        }
    }

    private synchronized void count(boolean isLarge, int change) {
        if (isLarge) {
            runningLarge += change;
        } else {
            runningSmall += change;
        }
    }
}
