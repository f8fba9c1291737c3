package dev.penstock.internal.ingest.position;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.StartOffsets;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.meta.catalog.position.SkippedOffsets;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One commit that sets positions without reading messages: at a first start, a SEEK, a SKIP or a jump over expired
 * messages. It adds a row to {@code system.kafka_gaps} for each range that it passes over.
 */
public final class PositionCommit {
    /** The end of a topic that no longer exists is not known. */
    private static final long UNKNOWN = -1;

    private final QueryEnvironment environment;
    private final KafkaTable table;
    private final TopicMetadata metadata;
    private final Snapshot before;
    private final Map<StoreKey<PartitionPosition>, PartitionPosition> positions = new LinkedHashMap<>();
    private final Map<StoreKey<SkippedOffsets>, SkippedOffsets> skipped = new LinkedHashMap<>();
    private final List<List<Object>> gaps = new ArrayList<>();

    /** The commit is rejected if a position that it moves is no longer as it is now. */
    public PositionCommit(QueryEnvironment environment, KafkaTable table, TopicMetadata metadata) {
        this.environment = environment;
        this.table = table;
        this.metadata = metadata;
        this.before = environment.transactions().latest();
    }

    public StoreKey<PartitionPosition> key(PartitionId partition) {
        return metadata.positionKey(table, partition);
    }

    public StartOffsets starts() {
        return new StartOffsets(table, before, metadata);
    }

    public Optional<PartitionPosition> position(PartitionId partition) {
        return Optional.ofNullable(positions.get(key(partition))).or(() -> before.get(key(partition)));
    }

    /** Gives each partition the position that it would start from now. It comes before any other move. */
    public void adopt(Set<PartitionId> partitions, Map<PartitionId, GroupOffset> groupOffsets) {
        StartOffsets starts = starts();
        starts.offsets(partitions, groupOffsets)
                .forEach((partition, offset) -> move(partition, offset, "group_offset", null));
        for (PartitionId partition : starts.isRestored() ? partitions : Set.<PartitionId>of()) {
            if (starts.position(partition).map(PartitionPosition::isRestored).orElse(true)) {
                Long foreign = starts.foreignOffset(groupOffsets.get(partition));
                positions.put(key(partition), position(partition).orElseThrow().overruling(foreign));
            }
        }
        starts.latestMarkers().stream()
                .filter(note -> position(note).isEmpty())
                .forEach(note -> positions.put(key(note), new PartitionPosition(0, "", 0)));
    }

    /** The reason is that of the gap between the position and the offset, where those messages still exist. */
    public void move(PartitionId partition, long offset, String reason, @Nullable Long overruled) {
        Optional<PartitionPosition> earlier = position(partition);
        recordJump(partition, earlier.filter(position -> position.isInTopic(metadata.topicId(partition))), offset);
        if (earlier.isPresent()) {
            long from = earlier.get().firstUnreadOffset();
            if (!earlier.get().isInTopic(metadata.topicId(partition))) {
                addGap(partition, earlier.get().offset(), UNKNOWN, "topic_recreated");
                from = 0;
            }
            long start = Math.min(offset, metadata.range(partition).start());
            if (from < start) {
                addGap(partition, from, start - 1, "retention");
            }
            if (Math.max(from, start) < offset) {
                addGap(partition, Math.max(from, start), offset - 1, reason);
            }
        }
        positions.put(
                key(partition),
                earlier.orElse(new PartitionPosition(0, "", 0))
                        .movedTo(offset, metadata.epochAt(partition, offset), 0)
                        .inTopic(metadata.topicId(partition))
                        .overruling(overruled));
    }

    private void recordJump(PartitionId partition, Optional<PartitionPosition> earlier, long offset) {
        long from = earlier.map(PartitionPosition::offset).orElse(0L);
        StoreKey<SkippedOffsets> key = StoreKey.skipped(key(partition));
        Optional<SkippedOffsets> known = Optional.ofNullable(skipped.get(key)).or(() -> before.get(key));
        if (from != offset || (earlier.isEmpty() && known.isPresent())) {
            skipped.put(
                    key,
                    earlier.flatMap(unused -> known).orElse(SkippedOffsets.NONE).afterJump(from, offset));
        }
    }

    /** Gives a position the topic id and the leader epoch that were not known when it was stored. */
    public void fillInTopicIdAndEpoch(PartitionId partition) {
        PartitionPosition stored = position(partition).orElseThrow();
        String topicId = metadata.topicId(partition);
        PartitionPosition completed = stored;
        if (stored.lacksTopicId(topicId)) {
            // Earlier releases blocked here, taking the first real id for a new topic's.
            completed = (stored.isBlockedBy(PartitionPosition.Cause.TOPIC_RECREATED) ? stored.with(null) : stored)
                    .inTopic(topicId);
        }
        if (stored.epoch() == null
                && stored.isInTopic(topicId)
                && !stored.isBlockedBy(PartitionPosition.Cause.OFFSET_GONE)) {
            completed = completed.inEpoch(metadata.epochAt(partition, stored.offset()));
        }
        if (!completed.equals(stored)) {
            positions.put(key(partition), completed);
        }
    }

    private void addGap(PartitionId partition, long first, long last, String reason) {
        OffsetRange range = partition.offsets(table.table().name(), first, last);
        gaps.add(BuiltInTable.gapRow(range, reason, environment.clock().instant()));
    }

    public Optional<Snapshot> commit() {
        Consumer<Transaction> moves = transaction -> {
            positions.forEach((key, position) -> transaction.put(key, before.version(key), position));
            skipped.forEach(transaction::put);
        };
        return commitGaps(gaps, environment.context(before), Stream.of(), moves);
    }

    /** Adds rows to {@code system.kafka_gaps} in one commit with the changes, unless one of the guarded entries has moved. */
    static Optional<Snapshot> commitGaps(
            List<List<Object>> rows, QueryContext context, Stream<StoreKey<?>> guarded, Consumer<Transaction> changes) {
        Table log = BuiltInTable.GAPS.in(context.snapshot());
        try (WriteBatch batch = new WriteBatch(new ViewPipeline(log, List.of()), context)) {
            batch.insert(Block.ofRows(log.storedFields(), rows));
            return batch.commit(guarded, Optional.empty(), 0, changes);
        }
    }
}
