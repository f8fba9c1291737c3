package dev.penstock.internal.table.merge;

import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.parts.parquet.LegacyPageRepair;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Looks once after a start at each local part that a table has then, and merges by itself any that needs a {@link LegacyPageRepair}. One thread uses it. */
final class LegacyPartRepairs {
    private final QueryEnvironment environment;
    private final Merger merger;
    private final Map<UUID, Set<UUID>> uncheckedByTable = new HashMap<>();

    LegacyPartRepairs(QueryEnvironment environment, Merger merger) {
        this.environment = environment;
        this.merger = merger;
    }

    boolean isDoneWith(Table table) {
        return Set.of().equals(uncheckedByTable.get(table.id()));
    }

    /** Rewrites one part of a table, if one needs it. Returns whether it tried. */
    boolean repairNext(Table table) {
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            Snapshot snapshot = pin.snapshot();
            Set<UUID> unchecked = uncheckedByTable.computeIfAbsent(table.id(), unused -> ids(snapshot.parts(table)));
            if (unchecked.isEmpty() || merger.isStopped(table)) {
                return false;
            }
            unchecked.retainAll(ids(snapshot.parts(table)));
            for (Part part : snapshot.parts(table)) {
                if (!unchecked.contains(part.id())
                        || !merger.mayRewrite(table, snapshot).test(part)) {
                    continue;
                }
                if (!needsRepair(part)) {
                    unchecked.remove(part.id());
                } else if (environment.transactions().locks().reserve(table, List.of(part))) {
                    merger.mergeInBackground(List.of(part), snapshot);
                    return true;
                }
            }
            return false;
        }
    }

    /** A remote part is left to its next merge, or each start would fetch the whole table. */
    private boolean needsRepair(Part part) {
        if (!environment.parts().isLocal(part)) {
            return false;
        }
        try (PinnedFile file = environment.parts().open(part)) {
            return LegacyPageRepair.isNeeded(file.path());
        }
    }

    private static Set<UUID> ids(List<Part> parts) {
        return parts.stream().filter(Part::isOnLocalDisk).map(Part::id).collect(Collectors.toCollection(HashSet::new));
    }
}
