package dev.penstock.internal.consume;

import static dev.penstock.internal.error.ErrorCode.ABORTED;
import static dev.penstock.internal.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.TIMEOUT_EXCEEDED;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.log.GroupOffset;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicAccessException;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.syntax.Statement.SeekKafka;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.topic.Starts;
import dev.penstock.internal.write.Views;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** SYSTEM SEEK KAFKA and SYSTEM SKIP KAFKA. They change positions in the store, where the owner, on whichever node, finds them. */
public final class Steering {
    private static final int MAXIMUM_ATTEMPTS = 200;
    private static final Duration PAUSE = Duration.ofMillis(10);

    private final KafkaTable table;
    private final Broker broker;
    private final QueryContext context;

    public Steering(KafkaTable table, Broker broker, QueryContext context) {
        this.table = table;
        this.broker = broker;
        this.context = context;
    }

    public void seek(SeekKafka seek) {
        context.transactions().settle();
        Snapshot beforeMetadata = context.transactions().latest();
        Survey metadata = Broker.await(broker.survey());
        Map<TopicPart, Long> targets = targets(seek, metadata);
        for (int attempt = 0; attempt < MAXIMUM_ATTEMPTS; attempt++) {
            Relocation change = new Relocation(context.environment(), table, metadata);
            if (seek.target() == SeekKafka.Target.LATEST || seek.target() == SeekKafka.Target.TIMESTAMP) {
                targets.entrySet()
                        .removeIf(target -> target.getValue()
                                        == metadata.range(target.getKey()).end()
                                && hasPassedEnd(target.getKey(), beforeMetadata, change.starts()));
            }
            Map<TopicPart, GroupOffset> groupOffsets = Broker.await(broker.groupOffsets());
            change.adopt(
                    metadata.ranges().keySet().stream()
                            .filter(partition -> targets.containsKey(partition)
                                    || change.position(partition).isEmpty())
                            .collect(Collectors.toSet()),
                    groupOffsets);
            targets.forEach((partition, offset) ->
                    change.move(partition, offset, "seek", change.starts().foreign(groupOffsets.get(partition))));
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
    private static boolean hasPassedEnd(TopicPart partition, Snapshot beforeMetadata, Starts now) {
        Survey metadata = now.survey();
        Optional<Long> earlier = new Starts(now.table(), beforeMetadata, metadata)
                .position(partition)
                .map(Position::offset);
        return now.position(partition)
                .filter(position -> position.isInTopic(metadata.topicId(partition))
                        && position.offset() > metadata.range(partition).end()
                        && !earlier.equals(Optional.of(position.offset())))
                .isPresent();
    }

    private Map<TopicPart, Long> targets(SeekKafka seek, Survey metadata) {
        if (metadata.denied().stream()
                .anyMatch(topic -> seek.topic() == null || seek.topic().equals(topic))) {
            throw new TopicAccessException(metadata.denied());
        }
        Set<TopicPart> partitions = metadata.partitions().stream()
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
        Map<TopicPart, Long> atTime = seek.target() == SeekKafka.Target.TIMESTAMP
                ? Broker.await(broker.offsetsAt(partitions, Math.max(0, value(seek))))
                : Map.of();
        Map<TopicPart, Long> targets = new TreeMap<>();
        for (TopicPart partition : partitions) {
            Survey.Range range = metadata.range(partition);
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
                        Views.noRows(table.table(), context, column -> {}),
                        context)
                .get(0);
        return (Long) requireNonNull(context.evaluate(term));
    }

    /** Returns once the messages are set aside, unless the table is not reading. Then that happens when it next does. */
    public void skip(Duration timeout) {
        Survey metadata = Broker.await(broker.survey());
        List<Key<Position>> keys = metadata.partitions().stream()
                .map(partition -> table.positionKey(metadata.clusterId(), partition.topic(), partition.number()))
                .toList();
        context.transactions().commit(transaction -> markSkipped(keys, transaction));
        Instant deadline = context.clock().instant().plus(timeout);
        metadata.ranges().keySet().forEach(partition -> skipCorruptBatches(partition, metadata, deadline));
        boolean reads = !table.table().stopped()
                && !context.catalog().views(table.table().name()).isEmpty();
        while (reads
                && keys.stream()
                        .flatMap(key -> context.transactions().latest().get(key).stream())
                        .anyMatch(position -> position.isHeldBy(Position.Cause.SKIPPED_MESSAGE))) {
            if (context.clock().instant().isAfter(deadline)) {
                throw new PenstockException(
                        TIMEOUT_EXCEEDED,
                        "The messages are marked, but not yet set aside. See system.kafka_consumers_info for why");
            }
            context.job().pause(PAUSE);
        }
    }

    /** Their messages cannot be had, so they leave a gap and no dead letters. */
    private void skipCorruptBatches(TopicPart partition, Survey metadata, Instant deadline) {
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
            Relocation change = new Relocation(context.environment(), table, metadata);
            Optional<Position> blocked =
                    change.position(partition).filter(position -> position.isHeldBy(Position.Cause.CORRUPT_BATCH));
            if (blocked.isEmpty()) {
                return;
            }
            Survey.Range range = metadata.range(partition);
            Survey.Range rest =
                    new Survey.Range(Math.max(range.start(), blocked.get().offset()), range.end());
            change.move(
                    partition,
                    broker.firstReadableOffset(partition, rest, checkpoint),
                    "corrupt_batch",
                    blocked.get().overruled());
            if (change.commit().isPresent()) {
                return;
            }
        }
    }

    private static void markSkipped(List<Key<Position>> keys, Transaction transaction) {
        boolean found = false;
        Position.Blockage other = null;
        for (Key<Position> key : keys) {
            Optional<Position> position = transaction.snapshot().get(key);
            Position.Blockage blockage = position.map(Position::blockage).orElse(null);
            if (blockage != null && blockage.cause() == Position.Cause.BAD_MESSAGE) {
                transaction.put(
                        key,
                        position.orElseThrow()
                                .with(new Position.Blockage(Position.Cause.SKIPPED_MESSAGE, blockage.text())));
                found = true;
            } else if (blockage != null && blockage.cause() == Position.Cause.CORRUPT_BATCH) {
                found = true;
            } else if (blockage != null && blockage.cause() != Position.Cause.SKIPPED_MESSAGE) {
                other = blockage;
            }
        }
        if (!found && other != null) {
            throw new PenstockException(BAD_ARGUMENTS, "There is no message to skip. " + other.text());
        }
    }
}
