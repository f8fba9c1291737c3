package dev.penstock.internal.stream;

import static dev.penstock.internal.error.ErrorCode.ABORTED;
import static dev.penstock.internal.error.ErrorCode.TIMEOUT_EXCEEDED;

import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.concurrent.Threads;
import dev.penstock.internal.consume.ConsumerStatus;
import dev.penstock.internal.consume.ConsumerStatus.PartitionStatus;
import dev.penstock.internal.consume.ConsumerStatus.State;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Broker;
import dev.penstock.internal.log.GroupOffset;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.table.KafkaTable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** SYSTEM SYNC KAFKA: waits until all that the topics held at the call is committed. */
public final class Sync {
    private static final Duration PAUSE = Duration.ofMillis(10);

    private final Node node;
    private final Streams streams;
    private final TableName name;

    public Sync(Node node, Streams streams, TableName name) {
        this.node = node;
        this.streams = streams;
        this.name = name;
    }

    public void await(Duration timeout) {
        Instant deadline = node.clock().instant().plus(timeout);
        KafkaStream stream = stream(node.latest().catalog());
        Survey survey = Broker.await(stream.survey());
        Optional<String> missing = stream.missingTopic(survey);
        if (missing.isPresent()) {
            throw refusal(missing.get());
        }
        while (!hasReached(survey)) {
            if (node.clock().instant().isAfter(deadline)) {
                String cause = stream.statuses().stream()
                        .flatMap(status -> status.partitions().stream())
                        .map(PartitionStatus::error)
                        .filter(error -> !error.isEmpty())
                        .findFirst()
                        .orElse("Raise receive_timeout to wait longer");
                throw new PenstockException(
                        TIMEOUT_EXCEEDED,
                        "Table %s has not caught up within %d s. %s".formatted(name, timeout.toSeconds(), cause));
            }
            Threads.sleep(PAUSE);
        }
        node.committer().settle();
    }

    private boolean hasReached(Survey survey) {
        Catalog catalog = node.latest().catalog();
        KafkaStream stream = stream(catalog);
        List<ConsumerStatus> statuses = stream.statuses();
        Map<TopicPart, Survey.Range> elsewhere = new HashMap<>(survey.ranges());
        boolean reached = statuses.stream().allMatch(ConsumerStatus::joined);
        for (ConsumerStatus status : statuses) {
            for (PartitionStatus partition : status.partitions()) {
                // DDL since the consumer last spoke may have mended what blocked it.
                if (catalog.equals(status.catalog())
                        && (partition.state() == State.BLOCKED || partition.state() == State.WAITING)) {
                    throw refusal(partition.error());
                }
                Survey.Range range = elsewhere.remove(partition.partition());
                reached &= range == null || hasReached(partition, range);
            }
        }
        if (!stream.table().isClassic()) {
            return elsewhere.entrySet().stream()
                            .allMatch(range -> node.latest()
                                    .get(stream.table()
                                            .positionKey(
                                                    survey.clusterId(),
                                                    range.getKey().topic(),
                                                    range.getKey().number()))
                                    .filter(position -> position.offset()
                                            >= range.getValue().end())
                                    .isPresent())
                    && reached;
        }
        return reached && (elsewhere.isEmpty() || groupHasReached(stream.broker(), elsewhere));
    }

    private boolean hasReached(PartitionStatus partition, Survey.Range range) {
        return partition.isClaimed()
                && partition.state() != State.BLOCKED
                && partition.key() != null
                && node.latest().get(partition.key()).orElseThrow().offset() >= range.end();
    }

    /** For partitions that other members of the group hold. */
    private static boolean groupHasReached(Broker broker, Map<TopicPart, Survey.Range> ranges) {
        Map<TopicPart, GroupOffset> offsets = Broker.await(broker.groupOffsets());
        return ranges.entrySet().stream().allMatch(range -> {
            GroupOffset offset = offsets.get(range.getKey());
            return (offset == null ? range.getValue().start() : offset.offset())
                    >= range.getValue().end();
        });
    }

    private KafkaStream stream(Catalog catalog) {
        Table table = KafkaTable.require(catalog.table(name));
        if (table.stopped()) {
            throw refusal("It is stopped. Use SYSTEM START " + name);
        }
        if (catalog.views(name).isEmpty()) {
            throw refusal("No materialized view reads it");
        }
        streams.follow();
        return streams.find(table)
                .orElseThrow(() -> refusal(streams.failureToStart(table)
                        .map(ConsumerStatus.Failure::text)
                        .orElse("It is not running")));
    }

    private PenstockException refusal(String cause) {
        return new PenstockException(ABORTED, "Table " + name + " cannot catch up. " + cause);
    }
}
