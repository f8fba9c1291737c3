package dev.penstock.internal.ingest.topic;

import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a partition is read from, given the store's position and Kafka's group offset.
 *
 * <p>The group offsets that we commit carry the store's id as their metadata. In classic mode an offset without it was
 * set by someone else, such as a reset with Kafka's tools, and wins. In Keeper mode the group's offset is used only
 * where there is no position yet. After a RESTORE the store wins once, in both modes.
 */
public record StartOffsets(KafkaTable table, Snapshot snapshot, TopicMetadata metadata) {
    /** The metadata of the table's own group offsets. */
    public static String offsetMetadata(KafkaTable table, Snapshot snapshot) {
        return classicMark(snapshot) + (table.isClassic() ? "" : ":keeper");
    }

    private static String classicMark(Snapshot snapshot) {
        return "penstock:" + snapshot.head().store();
    }

    /** The group's offset, if there is one and someone other than this table has set it. */
    public @Nullable Long foreignOffset(@Nullable GroupOffset theirs) {
        return theirs != null && isForeign(theirs) ? theirs.offset() : null;
    }

    private boolean isForeign(GroupOffset offset) {
        return !offset.metadata().equals(offsetMetadata(table, snapshot));
    }

    public Optional<PartitionPosition> position(PartitionId partition) {
        return snapshot.get(metadata.positionKey(table, partition));
    }

    /**
     * The markers that record that {@code auto.offset.reset = latest} has been applied: a position in partition -1 for
     * each topic or pattern of the list, even if nothing matches it.
     */
    public List<PartitionId> latestMarkers() {
        return table.startsAtLatest()
                ? table.topics().stream()
                        .map(topic -> new PartitionId(topic, -1))
                        .toList()
                : List.of();
    }

    /**
     * Whether {@code latest} is still to be turned into offsets. That happens once, for all partitions together, and
     * partitions that are added later start at their beginning.
     */
    public boolean resolvesLatest() {
        return table.startsAtLatest()
                && Stream.concat(latestMarkers().stream(), metadata.partitions().stream())
                        .allMatch(partition -> position(partition).isEmpty());
    }

    /**
     * Whether the positions come from a RESTORE. That holds for all partitions together: a partition that the backup
     * lacks has no rows here, whoever has read it since.
     */
    public boolean isRestored() {
        return metadata.partitions().stream()
                .flatMap(partition -> position(partition).stream())
                .anyMatch(PartitionPosition::isRestored);
    }

    /** The offsets of those partitions that do not go on from a position of theirs. */
    public Map<PartitionId, Long> offsets(Set<PartitionId> partitions, Map<PartitionId, GroupOffset> groupOffsets) {
        boolean atLatest = resolvesLatest();
        boolean restored = isRestored();
        if (atLatest) {
            metadata.requireComplete();
        }
        Map<PartitionId, Long> offsets = new TreeMap<>();
        for (PartitionId partition : partitions) {
            Optional<PartitionPosition> ours = position(partition);
            GroupOffset theirs = groupOffsets.get(partition);
            if (ours.isEmpty() && (theirs == null || restored)) {
                TopicMetadata.Range range = metadata.range(partition);
                offsets.put(partition, atLatest ? range.end() : range.start());
            } else if (theirs != null) {
                long start = start(theirs, partition);
                if (ours.map(position -> wins(theirs, position) || isBehindClassicTable(theirs, start, position))
                        .orElse(true)) {
                    offsets.put(partition, start);
                }
            }
        }
        return offsets;
    }

    private boolean wins(GroupOffset theirs, PartitionPosition ours) {
        return table.isClassic() && isForeign(theirs) && !ours.overrules(theirs.offset());
    }

    /** While a cluster changes to Keeper mode node by node, a partition may come back from a node that has not. */
    private boolean isBehindClassicTable(GroupOffset theirs, long start, PartitionPosition ours) {
        return !table.isClassic()
                && theirs.metadata().equals(classicMark(snapshot))
                && start > ours.offset()
                && ours.overruled() == null;
    }

    /** The group's offset may lag behind a classic table that this one takes over from. */
    private long start(GroupOffset theirs, PartitionId partition) {
        return snapshot.get(StoreKey.groupPositions(metadata.clusterId(), table.group())
                        .child(partition.topic())
                        .child(partition.number()))
                .filter(classic -> theirs.metadata().equals(classicMark(snapshot))
                        && classic.isInTopic(metadata.topicId(partition)))
                .map(PartitionPosition::offset)
                .orElse(theirs.offset());
    }
}
