package dev.penstock.internal.table.merge;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Frees what has expired in parts that no merge would touch. It reads the times of each part once, drops a part that has
 * expired whole, and rewrites one that has expired in part. One thread uses it.
 */
final class TtlScheduler {
    /** What is known of a table's parts, for as long as its entry has this version. */
    private record Known(long version, Map<UUID, TtlRules.Outlook> outlooks, Map<Long, Instant> rewritesByFirstBlock) {}

    private final QueryEnvironment environment;
    private final Merger merger;
    private final Map<UUID, Known> tables = new HashMap<>();

    TtlScheduler(QueryEnvironment environment, Merger merger) {
        this.environment = environment;
        this.merger = merger;
    }

    /** Deals with one part of a table, if one is due. Returns whether it tried. */
    boolean expireNext(Table given) {
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            Snapshot snapshot = pin.snapshot();
            tables.keySet().removeIf(id -> snapshot.table(id).isEmpty());
            return snapshot.table(given.id())
                    .flatMap(environment.tables().storages()::mergeTree)
                    .filter(tree -> TtlRules.isDeclared(tree) && tree.expiresInBackground() && merger.mayExpire(given))
                    .map(tree -> expireNext(new TtlRules(tree, environment.context(snapshot)), snapshot))
                    .orElse(false);
        }
    }

    private boolean expireNext(TtlRules expiry, Snapshot snapshot) {
        MergeTree tree = expiry.tree();
        List<Part> parts = snapshot.parts(tree.table());
        Known known = known(tree.table(), parts, snapshot);
        Instant now = expiry.context().now();
        known.rewritesByFirstBlock()
                .values()
                .removeIf(time -> Duration.between(time, now).compareTo(tree.ttlPause()) >= 0);
        for (Part part : parts) {
            if (!environment.parts().isAvailable(part)) {
                continue;
            }
            TtlRules.Outlook outlook = known.outlooks().computeIfAbsent(part.id(), unused -> expiry.outlook(part));
            boolean whole = outlook.last() <= now.getEpochSecond();
            boolean due = whole
                    || (outlook.first() <= now.getEpochSecond()
                            && !tree.dropsOnlyWholeParts()
                            && merger.mayRewrite(tree.table(), snapshot).test(part)
                            && !known.rewritesByFirstBlock().containsKey(part.firstBlock()));
            if (due && environment.transactions().locks().reserve(tree.table(), List.of(part))) {
                if (whole) {
                    drop(part, snapshot);
                } else if (merger.mergeInBackground(List.of(part), snapshot)) {
                    known.rewritesByFirstBlock().put(part.firstBlock(), now);
                }
                return true;
            }
        }
        return false;
    }

    private Known known(Table table, List<Part> parts, Snapshot snapshot) {
        long version = snapshot.version(StoreKey.of(table));
        Known known = tables.get(table.id());
        if (known == null || known.version() != version) {
            known = new Known(version, new HashMap<>(), new HashMap<>());
            tables.put(table.id(), known);
        }
        known.outlooks().keySet().retainAll(parts.stream().map(Part::id).collect(Collectors.toSet()));
        return known;
    }

    private void drop(Part part, Snapshot snapshot) {
        try {
            environment.transactions().commit(transaction -> {
                merger.fence(part.table(), snapshot, transaction);
                transaction.remove(part);
            });
        } finally {
            environment.transactions().locks().release(List.of(part));
        }
    }
}
