package dev.penstock.internal.table.merge;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.LineageRecorder;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.merge.PartitionSchedule.TablePartition;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Frees what has expired in parts that no merge would touch. It reads the times of each part once, drops a part that has
 * expired whole, and rewrites one that has expired in part. One thread uses it.
 */
final class TtlScheduler {
    /** How soon it asks again whether this node is the one to work on a table. */
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(10);

    /** Keeps a time that never comes within the range of an Instant. */
    private static final long LONGEST_WAIT_SECONDS = Duration.ofDays(1).toSeconds();

    /** What is known of a partition's parts, for as long as its table's entry has this version. */
    private record Known(long version, Map<UUID, TtlRules.Outlook> outlooks, Map<Long, Instant> rewritesByFirstBlock) {}

    private final QueryEnvironment environment;
    private final Merger merger;
    private final TableFailureBackoff failures;
    private final PartitionSchedule schedule = new PartitionSchedule();
    private final Map<TablePartition, Known> partitions = new HashMap<>();
    private Instant nextCleaning = Instant.EPOCH;

    TtlScheduler(QueryEnvironment environment, Merger merger, TableFailureBackoff failures) {
        this.environment = environment;
        this.merger = merger;
        this.failures = failures;
    }

    /** Deals with one part of each partition in which one is due. Returns whether it tried any. */
    boolean expireDue() {
        Snapshot latest = environment.transactions().latest();
        Instant now = environment.clock().instant();
        if (now.isAfter(nextCleaning)) {
            partitions.keySet().removeIf(key -> key.parts(latest).isEmpty());
            nextCleaning = now.plus(Duration.ofHours(1));
        }
        boolean tried = false;
        for (TablePartition key : schedule.due(latest, now)) {
            Table table = latest.table(key.table()).orElseThrow();
            if (expiring(key, latest).isEmpty()) {
                schedule.dismiss(key);
            } else if (merger.mayExpire(table) && failures.allows(table)) {
                tried |= failures.attempt(table, () -> expireNext(key));
            } else if (merger.mayExpire(table)) {
                schedule.postpone(key, now.plus(RETRY_PAUSE));
            }
        }
        return tried;
    }

    private Optional<MergeTree> expiring(TablePartition partition, Snapshot snapshot) {
        return snapshot.table(partition.table())
                .flatMap(environment.tables().storages()::mergeTree)
                .filter(tree -> TtlRules.isDeclared(tree) && tree.expiresInBackground());
    }

    private boolean expireNext(TablePartition partition) {
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            Snapshot snapshot = pin.snapshot();
            return expiring(partition, snapshot)
                    .map(tree -> expireNext(partition, new TtlRules(tree, environment.context(snapshot)), snapshot))
                    .orElse(false);
        }
    }

    private boolean expireNext(TablePartition partition, TtlRules expiry, Snapshot snapshot) {
        MergeTree tree = expiry.tree();
        Known known = known(partition, snapshot);
        Instant now = expiry.context().now();
        known.rewritesByFirstBlock()
                .values()
                .removeIf(time -> Duration.between(time, now).compareTo(tree.ttlPause()) >= 0);
        long nextSecond = now.getEpochSecond() + LONGEST_WAIT_SECONDS;
        for (Part part : partition.parts(snapshot)) {
            if (!environment.parts().isAvailable(part)) {
                nextSecond = now.getEpochSecond();
                continue;
            }
            TtlRules.Outlook outlook = known.outlooks().computeIfAbsent(part.id(), unused -> expiry.outlook(part));
            Instant rewritten = known.rewritesByFirstBlock().get(part.firstBlock());
            long rewriteSecond = tree.dropsOnlyWholeParts()
                    ? Long.MAX_VALUE
                    : rewritten == null
                            ? outlook.first()
                            : Math.max(
                                    outlook.first(),
                                    rewritten.plus(tree.ttlPause()).getEpochSecond() + 1);
            boolean whole = outlook.last() <= now.getEpochSecond();
            boolean due = whole
                    || (rewriteSecond <= now.getEpochSecond()
                            && merger.mayRewrite(tree.table(), snapshot).test(part));
            if (due && environment.transactions().locks().reserve(tree.table(), List.of(part))) {
                if (whole) {
                    drop(part, snapshot);
                } else if (merger.mergeInBackground(List.of(part), snapshot)) {
                    known.rewritesByFirstBlock().put(part.firstBlock(), now);
                }
                return true;
            }
            nextSecond = Math.min(nextSecond, Math.min(outlook.last(), rewriteSecond));
        }
        schedule.postpone(partition, Instant.ofEpochSecond(Math.max(nextSecond, now.getEpochSecond())));
        return false;
    }

    private Known known(TablePartition partition, Snapshot snapshot) {
        long version = snapshot.version(StoreKey.TABLES.child(partition.table()));
        Known known = partitions.get(partition);
        if (known == null || known.version() != version) {
            known = new Known(version, new HashMap<>(), new HashMap<>());
            partitions.put(partition, known);
        }
        known.outlooks()
                .keySet()
                .retainAll(partition.parts(snapshot).stream().map(Part::id).collect(Collectors.toSet()));
        return known;
    }

    private void drop(Part part, Snapshot snapshot) {
        try {
            environment.transactions().commit(transaction -> {
                merger.fence(part.table(), snapshot, transaction);
                new LineageRecorder(transaction).merge(List.of(part), Optional.empty());
            });
        } finally {
            environment.transactions().locks().release(List.of(part));
        }
    }
}
