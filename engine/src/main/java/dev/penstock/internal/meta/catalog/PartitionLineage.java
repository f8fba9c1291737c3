package dev.penstock.internal.meta.catalog;

import com.google.common.collect.Iterables;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Where the rows of one partition of a table came from, which tells whether they could be computed again. It changes
 * only when rows come a new way, so a steady stream does not write it.
 *
 * @param unknown whether it has rows from before lineage was kept, or from a backup
 * @param changed whether a mutation or a command for partitions has changed its rows
 */
public record PartitionLineage(List<Origin> origins, boolean unknown, boolean changed) {
    public static final PartitionLineage EMPTY = new PartitionLineage(List.of(), false, false);
    public static final PartitionLineage UNKNOWN = new PartitionLineage(List.of(), true, false);

    /**
     * One way that rows came.
     *
     * @param through the tables that they passed before this one, except Kafka tables
     * @param starts by {@link TopicOffset#key}, the first message that may have given rows. It is empty for rows that came
     *     from no topic
     */
    public record Origin(Set<UUID> through, Map<String, TopicOffset> starts) {
        private boolean isLike(Origin other) {
            return through.equals(other.through) && starts.isEmpty() == other.starts.isEmpty();
        }

        private Origin with(Origin later) {
            Map<String, TopicOffset> both = new TreeMap<>(starts);
            later.starts.forEach((partition, start) -> both.merge(partition, start, TopicOffset::earlier));
            return new Origin(through, both);
        }
    }

    public PartitionLineage with(List<Origin> later) {
        List<Origin> all = new ArrayList<>(origins);
        for (Origin origin : later) {
            int known = Iterables.indexOf(all, origin::isLike);
            if (known < 0) {
                all.add(origin);
            } else {
                all.set(known, all.get(known).with(origin));
            }
        }
        return new PartitionLineage(all, unknown, changed);
    }

    public PartitionLineage asChanged() {
        return new PartitionLineage(origins, unknown, true);
    }
}
