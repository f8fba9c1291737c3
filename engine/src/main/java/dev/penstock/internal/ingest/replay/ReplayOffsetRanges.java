package dev.penstock.internal.ingest.replay;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.PartSourceOffsets;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.TopicOffset;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Which of a Kafka table's messages a replay reads. */
public sealed interface ReplayOffsetRanges {
    /** The offsets to read in one partition, and where the replay stands once it has read them. */
    record Wanted(RangeSet<Long> offsets, TopicOffset end) {}

    Map<PartitionId, Wanted> in(KafkaTable table, TopicMetadata metadata, Snapshot snapshot);

    /** The error for a partition whose topic has been created again, or ends too early. */
    PenstockException notInTopic(KafkaTable table, PartitionId partition);

    /**
     * All before the positions of the consumers.
     *
     * @param readsSkipped whether that includes what they have passed over
     */
    record UpToPositions(boolean readsSkipped) implements ReplayOffsetRanges {
        /** The partitions come from the store, since a consumer may have read one that is newer than the metadata. */
        @Override
        public Map<PartitionId, Wanted> in(KafkaTable table, TopicMetadata metadata, Snapshot snapshot) {
            Map<PartitionId, Wanted> wanted = new TreeMap<>();
            snapshot.below(table.positions(metadata.clusterId())).forEach((key, position) -> {
                List<String> names = Lists.reverse(key.names());
                if (table.reads(names.get(1))) {
                    RangeSet<Long> offsets = TreeRangeSet.create(List.of(Range.closedOpen(0L, position.offset())));
                    snapshot.get(StoreKey.skipped(key))
                            .filter(unused -> !readsSkipped)
                            .ifPresent(skipped -> offsets.removeAll(skipped.ranges()));
                    wanted.put(
                            new PartitionId(names.get(1), Integer.parseInt(names.get(0))),
                            new Wanted(offsets, new TopicOffset(position.offset(), position.topicId())));
                }
            });
            return wanted;
        }

        @Override
        public PenstockException notInTopic(KafkaTable table, PartitionId partition) {
            return new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The position of %s in %s is not in the topic as it is now. Move it with SYSTEM SEEK KAFKA first"
                            .formatted(table.table().name(), partition));
        }
    }

    /** The messages behind some lost parts, as far as the table has read them. */
    record Behind(PartSourceOffsets lost) implements ReplayOffsetRanges {
        @Override
        public Map<PartitionId, Wanted> in(KafkaTable table, TopicMetadata metadata, Snapshot snapshot) {
            Map<PartitionId, Wanted> wanted = new TreeMap<>();
            for (PartSourceOffsets.Messages messages : lost.messages()) {
                OffsetRange range = messages.offsets();
                if (range.source().reader().equals(table.table().name())) {
                    PartitionId partition = new PartitionId(
                            range.source().topic(), range.source().partition());
                    Wanted earlier = wanted.get(partition);
                    RangeSet<Long> offsets = earlier == null ? TreeRangeSet.create() : earlier.offsets();
                    offsets.add(Range.closedOpen(range.first(), range.last() + 1));
                    wanted.put(partition, new Wanted(offsets, new TopicOffset(range.last() + 1, messages.topicId())));
                }
            }
            return wanted;
        }

        @Override
        public PenstockException notInTopic(KafkaTable table, PartitionId partition) {
            return new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The lost rows came from " + partition + ", which has been created again or truncated");
        }
    }
}
