package dev.penstock.internal.ingest.consume;

import dev.penstock.internal.ingest.client.GroupConsumer;
import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.position.PositionCommit;
import dev.penstock.internal.ingest.topic.StartOffsets;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.table.query.QueryEnvironment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Stores the positions at which partitions start, and commits the stored positions to Kafka as the group's offsets. */
public final class PositionSynchronizer {
    private final QueryEnvironment environment;
    private final KafkaTable table;
    private final String offsetMetadata;

    public PositionSynchronizer(QueryEnvironment environment, KafkaTable table) {
        this.environment = environment;
        this.table = table;
        this.offsetMetadata =
                StartOffsets.offsetMetadata(table, environment.transactions().latest());
    }

    /** Empty if another owner moved a position meanwhile. */
    List<AssignedPartition> initialize(Set<PartitionId> partitions, TopicMetadata metadata, GroupConsumer member) {
        environment.transactions().settle();
        // Our versions are read first: an owner that commits after Kafka's offsets were read then fails the check.
        PositionCommit change = new PositionCommit(environment, table, metadata);
        Set<PartitionId> settled =
                change.starts().resolvesLatest() || change.starts().isRestored() ? metadata.partitions() : partitions;
        change.adopt(settled, member.committed(settled));
        for (PartitionId partition : table.acceptsGaps() ? partitions : Set.<PartitionId>of()) {
            if (change.position(partition)
                    .filter(position -> metadata.invalidates(partition, position))
                    .isPresent()) {
                change.move(partition, metadata.range(partition).start(), "retention", null);
            }
        }
        partitions.forEach(change::fillInTopicIdAndEpoch);
        Optional<Snapshot> after = change.commit();
        if (after.isEmpty()) {
            return List.of();
        }
        List<AssignedPartition> assigned = partitions.stream()
                .map(partition -> new AssignedPartition(
                        table.table().name(), partition, change.key(partition), after.get(), environment.clock()))
                .toList();
        assigned.forEach(owned -> owned.resumeBlockage(metadata.range(owned.partition())));
        assigned.stream()
                .filter(owned -> owned.isTopicRecreated(metadata.topicIds()))
                .forEach(AssignedPartition::blockAtNewTopic);
        // Nothing is read before Kafka has our own offset. Otherwise an offset that someone else had set would be
        // adopted again after a crash.
        commitGroupOffsets(
                assigned.stream().filter(AssignedPartition::isReading).toList(), member);
        assigned.forEach(owned -> owned.seek(member));
        return assigned;
    }

    /** Resolves {@code latest} now, if it is still to be resolved, so that what is produced from now on is read. */
    public void saveStart(KafkaCluster broker) {
        saveStart(KafkaCluster.await(broker.metadata()), () -> KafkaCluster.await(broker.groupOffsets()));
    }

    /**
     * While no topic exists, {@code latest} is resolved to nothing, so that a topic that appears is read from its
     * start.
     */
    void updateMetadata(TopicMetadata metadata) {
        if (metadata.partitions().isEmpty()) {
            saveStart(metadata, Map::of);
        }
    }

    private void saveStart(TopicMetadata metadata, Supplier<Map<PartitionId, GroupOffset>> groupOffsets) {
        PositionCommit change = new PositionCommit(environment, table, metadata);
        if (change.starts().resolvesLatest()) {
            change.adopt(metadata.partitions(), groupOffsets.get());
            change.commit();
        }
    }

    /** Tells Kafka the committed positions. */
    void commitGroupOffsets(List<AssignedPartition> assigned, GroupConsumer member) {
        if (!assigned.isEmpty()) {
            member.commit(assigned.stream()
                    .collect(Collectors.toMap(
                            AssignedPartition::partition,
                            owned -> new GroupOffset(owned.committed().offset(), offsetMetadata))));
            assigned.forEach(AssignedPartition::groupOffsetCommitted);
        }
    }
}
