package dev.penstock.internal.merge;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.concurrent.Threads;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.read.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps merging. Small merges have a thread of their own, so that new parts do not pile up behind a large one. */
public final class BackgroundMerges implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundMerges.class);
    private static final long SMALL_MERGE_BYTES = 32L << 20;
    private static final long LARGE_MERGE_BYTES = 4L << 30;
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

    private final Node node;
    private final Merger merger;
    private final ScheduledExecutorService threads =
            Executors.newScheduledThreadPool(2, task -> Threads.daemon("penstock-merges", task));
    private final Map<UUID, Instant> failures = new ConcurrentHashMap<>();

    public BackgroundMerges(Node node, Merger merger) {
        this.node = node;
        this.merger = merger;
        Threads.repeat(threads, PAUSE, () -> mergeAllDue(SMALL_MERGE_BYTES));
        Threads.repeat(threads, PAUSE.multipliedBy(2), () -> mergeAllDue(LARGE_MERGE_BYTES));
    }

    /** Takes the tables in turn, so that a busy one does not starve the rest. */
    private void mergeAllDue(long maximumBytes) {
        boolean merged = true;
        while (merged && !threads.isShutdown()) {
            failures.values()
                    .removeIf(time ->
                            time.plus(PAUSE_AFTER_FAILURE).isBefore(node.clock().instant()));
            merged = false;
            for (Table table : node.latest().catalog().tables()) {
                merged |= !failures.containsKey(table.id()) && !threads.isShutdown() && merge(table, maximumBytes);
            }
        }
    }

    private boolean merge(Table table, long maximumBytes) {
        try {
            return merger.mergeNext(table, maximumBytes);
        } catch (PenstockException e) {
            failures.put(table.id(), node.clock().instant());
            if (!threads.isShutdown() && node.latest().get(Key.of(table)).isPresent()) {
                LOG.warn("A merge in {} failed, and will be tried again: {}", table.name(), e.getMessage());
            }
            return false;
        }
    }

    /** Starts no further merge. One that runs ends when the executor is closed. */
    @Override
    public void close() {
        threads.shutdown();
    }
}
