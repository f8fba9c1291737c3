package dev.penstock.internal.table.merge;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Says which partitions one kind of background work has to look at. A partition is due when its parts have changed, and
 * after any DDL. It stays due until the work postpones or dismisses it, so settled partitions cost nothing. One thread
 * uses it.
 */
final class PartitionSchedule {
    record TablePartition(UUID table, String partition) {
        static TablePartition of(Part part) {
            return new TablePartition(part.table(), part.partition().id());
        }

        List<Part> parts(Snapshot snapshot) {
            return snapshot.partition(table, partition);
        }
    }

    private final Set<TablePartition> due = new LinkedHashSet<>();
    private final Map<TablePartition, Instant> postponed = new HashMap<>();
    private Instant nextPostponed = Instant.MAX;
    private @Nullable Snapshot seen;

    /** Each has parts, and a table on this node. */
    List<TablePartition> due(Snapshot latest, Instant now) {
        latest.keptPartsPerhapsNotIn(seen).map(TablePartition::of).forEach(due::add);
        if (seen != null) {
            seen.partsNotIn(latest).stream().map(TablePartition::of).forEach(due::add);
        }
        seen = latest;
        if (!now.isBefore(nextPostponed)) {
            due.addAll(Maps.filterValues(postponed, time -> !now.isBefore(time)).keySet());
            postponed.values().removeIf(time -> !now.isBefore(time));
            nextPostponed =
                    postponed.values().stream().min(Comparator.naturalOrder()).orElse(Instant.MAX);
        }
        due.forEach(postponed::remove);
        due.removeIf(key -> key.parts(latest).isEmpty()
                || latest.table(key.table())
                        .flatMap(table -> latest.catalog().find(table.name()))
                        .filter(table -> table.id().equals(key.table()))
                        .isEmpty());
        return List.copyOf(due);
    }

    /** Until the time, or an earlier change. */
    void postpone(TablePartition key, Instant time) {
        due.remove(key);
        postponed.put(key, time);
        nextPostponed = Comparators.min(nextPostponed, time);
    }

    /** Until the next change. */
    void dismiss(TablePartition key) {
        due.remove(key);
    }
}
