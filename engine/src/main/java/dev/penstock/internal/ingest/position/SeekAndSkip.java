package dev.penstock.internal.ingest.position;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicAccessException;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.StartOffsets;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.meta.catalog.position.PartitionPosition.Blockage;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Statement.SeekKafka;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.MaterializedViews;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/** SYSTEM SEEK KAFKA and SYSTEM SKIP KAFKA. They change positions in the store, where the owner, on whichever node, finds them. */
public record SeekAndSkip(KafkaTable table, KafkaCluster broker, QueryContext context) {
    private static final int MAXIMUM_ATTEMPTS = 200;
    private static final Duration PAUSE = Duration.ofMillis(10);

    /** What a SKIP has done about the message that blocked a partition. */
    public record Skipped(PartitionId partition, long offset, Outcome outcome) {}

    public enum Outcome {
        /** Reading has gone past the message. */
        SKIPPED,
        /** The table is not reading, and sets the message aside when it next does. */
        MARKED,
        /** The message began a corrupt batch, which is recorded as a gap. */
        GAP
    }

    public void seek(SeekKafka seek) {
        context.transactions().settle();
        Snapshot beforeMetadata = context.transactions().latest();
        TopicMetadata metadata = KafkaCluster.await(broker.metadata());
        Map<PartitionId, Long> targets = targets(seek, metadata);
        for (int attempt = 0; attempt < MAXIMUM_ATTEMPTS; attempt++) {
            PositionCommit change = new PositionCommit(context.environment(), table, metadata);
            if (seek.target() == SeekKafka.Target.LATEST || seek.target() == SeekKafka.Target.TIMESTAMP) {
                targets.entrySet()
                        .removeIf(target -> target.getValue()
                                        == metadata.range(target.getKey()).end()
                                && hasPassedEnd(target.getKey(), beforeMetadata, change.starts()));
            }
            Map<PartitionId, GroupOffset> groupOffsets = KafkaCluster.await(broker.groupOffsets());
            change.adopt(
                    metadata.ranges().keySet().stream()
                            .filter(partition -> targets.containsKey(partition)
                                    || change.position(partition).isEmpty())
                            .collect(Collectors.toSet()),
                    groupOffsets);
            targets.forEach((partition, offset) ->
                    change.move(partition, offset, "seek", change.starts().foreignOffset(groupOffsets.get(partition))));
            if (change.commit().isPresent()) {
                return;
            }
        }
        throw new PenstockException(
                ABORTED,
                "The positions keep moving. Use SYSTEM STOP " + table.table().name() + " first");
    }

    /**
     * Whether the consumer has read past the partition's end since that was fetched. A position that was already beyond
     * the end belongs to a truncated partition, and a SEEK must be able to move it back.
     */
    private static boolean hasPassedEnd(PartitionId partition, Snapshot beforeMetadata, StartOffsets now) {
        TopicMetadata metadata = now.metadata();
        Optional<Long> earlier = new StartOffsets(now.table(), beforeMetadata, metadata)
                .position(partition)
                .map(PartitionPosition::offset);
        return now.position(partition)
                .filter(position -> position.isInTopic(metadata.topicId(partition))
                        && position.offset() > metadata.range(partition).end()
                        && !earlier.equals(Optional.of(position.offset())))
                .isPresent();
    }

    private Map<PartitionId, Long> targets(SeekKafka seek, TopicMetadata metadata) {
        if (metadata.denied().stream()
                .anyMatch(topic -> seek.topic() == null || seek.topic().equals(topic))) {
            throw new TopicAccessException(metadata.denied());
        }
        Set<PartitionId> partitions = metadata.partitions().stream()
                .filter(partition -> seek.topic() == null || seek.topic().equals(partition.topic()))
                .filter(partition -> seek.partition() == null || seek.partition() == partition.number())
                .collect(Collectors.toCollection(TreeSet::new));
        if (partitions.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "%s reads no such partition. It has %d, of the topics %s"
                            .formatted(
                                    table.table().name(),
                                    metadata.partitions().size(),
                                    new TreeSet<>(metadata.topicIds().keySet())));
        }
        partitions.forEach(metadata::range);
        Map<PartitionId, Long> atTime = seek.target() == SeekKafka.Target.TIMESTAMP
                ? KafkaCluster.await(broker.offsetsAt(partitions, Math.max(0, value(seek))))
                : Map.of();
        Map<PartitionId, Long> targets = new TreeMap<>();
        for (PartitionId partition : partitions) {
            TopicMetadata.Range range = metadata.range(partition);
            long offset = switch (seek.target()) {
                case EARLIEST -> range.start();
                case LATEST -> range.end();
                case TIMESTAMP -> Math.min(range.end(), atTime.getOrDefault(partition, range.end()));
                case OFFSET -> value(seek);
            };
            if (offset < range.start() || offset > range.end()) {
                throw new PenstockException(
                        ARGUMENT_OUT_OF_BOUND,
                        "In %s an offset is from %d to %d. Nothing was moved"
                                .formatted(partition, range.start(), range.end()));
            }
            targets.put(partition, offset);
        }
        return targets;
    }

    private long value(SeekKafka seek) {
        Term term = Analyzer.expressions(
                        List.of(requireNonNull(seek.value())),
                        MaterializedViews.noRows(table.table(), context, column -> {}),
                        context)
                .get(0);
        return (Long) requireNonNull(context.evaluate(term));
    }

    /** Returns once the messages are set aside, unless the table is not reading. Then that happens when it next does. */
    public List<Skipped> skip(Duration timeout) {
        TopicMetadata metadata = KafkaCluster.await(broker.metadata());
        Map<PartitionId, StoreKey<PartitionPosition>> keys = new TreeMap<>();
        metadata.partitions().forEach(partition -> keys.put(partition, metadata.positionKey(table, partition)));
        AtomicReference<Map<PartitionId, Long>> marked = new AtomicReference<>(Map.of());
        context.transactions().commitOrFail(transaction -> marked.set(markSkipped(keys, transaction)));
        Instant deadline = context.clock().instant().plus(timeout);
        List<Skipped> skipped = new ArrayList<>();
        metadata.ranges()
                .keySet()
                .forEach(partition -> skipCorruptBatches(partition, metadata, deadline)
                        .ifPresent(offset -> skipped.add(new Skipped(partition, offset, Outcome.GAP))));
        boolean reads = !table.table().stopped()
                && !context.catalog().views(table.table().name()).isEmpty();
        while (reads
                && keys.values().stream()
                        .flatMap(key -> context.transactions().latest().get(key).stream())
                        .anyMatch(position -> position.isBlockedBy(PartitionPosition.Cause.SKIPPED_MESSAGE))) {
            if (context.clock().instant().isAfter(deadline)) {
                throw new PenstockException(
                        TIMEOUT_EXCEEDED,
                        "The messages are marked, but not yet set aside. See system.kafka_consumers_info for why");
            }
            context.job().pause(PAUSE);
        }
        requireNonNull(marked.get())
                .forEach((partition, offset) ->
                        skipped.add(new Skipped(partition, offset, reads ? Outcome.SKIPPED : Outcome.MARKED)));
        skipped.sort(Comparator.comparing(Skipped::partition));
        return skipped;
    }

    /** Their messages cannot be had, so they leave a gap and no dead letters. Returns the gap's first offset. */
    private Optional<Long> skipCorruptBatches(PartitionId partition, TopicMetadata metadata, Instant deadline) {
        Runnable checkpoint = () -> {
            context.job().requireNotCancelled();
            if (context.clock().instant().isAfter(deadline)) {
                throw new PenstockException(
                        TIMEOUT_EXCEEDED,
                        "The end of the corrupt batch in " + partition
                                + " was not found in time. Raise receive_timeout, or SYSTEM SEEK KAFKA past it");
            }
        };
        while (true) {
            PositionCommit change = new PositionCommit(context.environment(), table, metadata);
            Optional<PartitionPosition> blocked = change.position(partition)
                    .filter(position -> position.isBlockedBy(PartitionPosition.Cause.CORRUPT_BATCH));
            if (blocked.isEmpty()) {
                return Optional.empty();
            }
            TopicMetadata.Range range = metadata.range(partition);
            TopicMetadata.Range rest = new TopicMetadata.Range(
                    Math.max(range.start(), blocked.get().offset()), range.end());
            change.move(
                    partition,
                    broker.firstReadableOffset(partition, rest, checkpoint),
                    "corrupt_batch",
                    blocked.get().overruled());
            if (change.commit().isPresent()) {
                return Optional.of(blocked.get().offset());
            }
        }
    }

    /** Returns the offsets of the messages that it has marked. */
    private static Map<PartitionId, Long> markSkipped(
            Map<PartitionId, StoreKey<PartitionPosition>> keys, Transaction transaction) {
        Map<PartitionId, Long> marked = new HashMap<>();
        boolean found = false;
        Blockage other = null;
        for (Map.Entry<PartitionId, StoreKey<PartitionPosition>> entry : keys.entrySet()) {
            StoreKey<PartitionPosition> key = entry.getValue();
            PartitionPosition position = transaction.snapshot().get(key).orElse(null);
            if (position == null || position.blockage() == null) {
                continue;
            }
            switch (position.blockage().cause()) {
                case BAD_MESSAGE -> {
                    String text = position.blockage().text();
                    transaction.put(key, position.with(new Blockage(PartitionPosition.Cause.SKIPPED_MESSAGE, text)));
                    marked.put(entry.getKey(), position.offset());
                    found = true;
                }
                case CORRUPT_BATCH -> found = true;
                case OFFSET_GONE, TOPIC_RECREATED -> other = position.blockage();
                case SKIPPED_MESSAGE -> {}
            }
        }
        if (!found && other != null) {
            throw new PenstockException(BAD_ARGUMENTS, "There is no message to skip. " + other.text());
        }
        return marked;
    }
}
