package dev.penstock.internal.ingest.stream;

import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.GroupOffset;
import dev.penstock.internal.ingest.client.KafkaCluster;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.consume.ConsumerStatus;
import dev.penstock.internal.ingest.consume.ConsumerStatus.PartitionStatus;
import dev.penstock.internal.ingest.consume.ConsumerStatus.State;
import dev.penstock.internal.ingest.consume.StartDelay;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.ingest.topic.StartOffsets;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.OutboxBacklog;
import dev.penstock.internal.table.write.ViewPipeline;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** SYSTEM SYNC KAFKA: waits until all that the topics held at the call is committed, and sent on by its views. */
public record SyncKafkaCommand(QueryContext context, KafkaStreams streams, TableName name) {
    private static final Duration PAUSE = Duration.ofMillis(10);

    /** The owner of a blocked partition on another node gets this long to act on DDL that has mended it. */
    private static final Duration REMOTE_BLOCKAGE_WAIT = Duration.ofSeconds(2);

    public void await(Duration timeout) {
        Instant deadline = context.clock().instant().plus(timeout);
        KafkaStream stream = stream(context.transactions().latest().catalog());
        TopicMetadata metadata = KafkaCluster.await(stream.refreshMetadata()).requireComplete();
        Optional<String> missing = stream.missingTopic(metadata);
        if (missing.isPresent()) {
            throw refusal(missing.get());
        }
        StartDelay.endEverywhere(name, context);
        Instant remoteDeadline = context.clock()
                .instant()
                .plus(REMOTE_BLOCKAGE_WAIT)
                .plus(stream.polling().idleSleep().multipliedBy(2));
        while (!hasReached(metadata, context.clock().instant().isAfter(remoteDeadline))) {
            if (context.clock().instant().isAfter(deadline)) {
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
            context.job().pause(PAUSE);
        }
        context.transactions().settle();
        QueryContext latest = context.over(context.transactions().latest());
        OutboxBacklog.awaitSent(
                ViewPipeline.of(latest.catalog().table(name), latest).tables().toList(),
                latest.snapshot(),
                context,
                "Table " + name + " has caught up");
    }

    private boolean hasReached(TopicMetadata metadata, boolean trustsStoredBlockages) {
        KafkaStream stream = stream(context.transactions().latest().catalog());
        List<ConsumerStatus> statuses = stream.statuses();
        Snapshot snapshot = context.transactions().latest();
        Map<PartitionId, TopicMetadata.Range> elsewhere = new HashMap<>(metadata.ranges());
        statuses.forEach(status -> status.partitions().forEach(partition -> elsewhere.remove(partition.partition())));
        StartOffsets stored = new StartOffsets(stream.table(), snapshot, metadata);
        boolean reachedHere = hasReachedHere(statuses, stored);
        if (!statuses.stream().allMatch(ConsumerStatus::joined)) {
            return false;
        }
        for (PartitionId partition : trustsStoredBlockages ? elsewhere.keySet() : Set.<PartitionId>of()) {
            stored.position(partition)
                    .filter(position -> !position.isBlockedBy(PartitionPosition.Cause.SKIPPED_MESSAGE))
                    .map(PartitionPosition::blockage)
                    .ifPresent(blockage -> {
                        throw refusal(blockage.text());
                    });
        }
        return reachedHere
                && (elsewhere.isEmpty() || hasReachedElsewhere(elsewhere, stream.broker(), stored))
                && !isAnyTruncated(elsewhere.keySet(), stream.broker(), stored);
    }

    /** After a change of leader, a position at the end may be in a truncated partition whose owner has yet to find out. */
    private static boolean isAnyTruncated(Set<PartitionId> elsewhere, KafkaCluster broker, StartOffsets stored) {
        boolean othersAreOurs =
                !stored.table().isClassic() || stored.snapshot().hosts().size() > 1;
        Map<PartitionId, PartitionPosition> unconfirmed = new HashMap<>();
        stored.metadata()
                .logEnds()
                .forEach((partition, end) -> stored.position(partition)
                        .filter(position -> (othersAreOurs || !elsewhere.contains(partition))
                                && position.epoch() != null
                                && end.leaderEpoch() != null
                                && position.epoch().number() != end.leaderEpoch())
                        .ifPresent(position -> unconfirmed.put(partition, position)));
        return !unconfirmed.isEmpty() && broker.isAnyTruncated(unconfirmed);
    }

    /** Whether this node's partitions have reached their ends. Fails if one of them is blocked, and so never will. */
    private boolean hasReachedHere(List<ConsumerStatus> statuses, StartOffsets stored) {
        Snapshot snapshot = stored.snapshot();
        boolean reached = true;
        for (ConsumerStatus status : statuses) {
            for (PartitionStatus partition : status.partitions()) {
                boolean blocked = partition.state() == State.BLOCKED;
                boolean current = partition.isCurrentIn(snapshot);
                // DDL, a SEEK or a SKIP since the consumer last spoke may have mended what blocked it.
                if (snapshot.catalog().equals(status.catalog())
                        && ((blocked && current && !mendsItself(partition.partition(), stored))
                                || partition.state() == State.WAITING)) {
                    throw refusal(partition.error());
                }
                reached &= !stored.metadata().ranges().containsKey(partition.partition())
                        || (!blocked && current && hasReached(partition.partition(), stored));
            }
        }
        return reached;
    }

    private static boolean hasReachedElsewhere(
            Map<PartitionId, TopicMetadata.Range> elsewhere, KafkaCluster broker, StartOffsets stored) {
        // In classic mode the other members need not be ours, and then there is only the group's offset to go by.
        boolean classic = stored.table().isClassic();
        boolean hasPeers = stored.snapshot().hosts().size() > 1;
        return elsewhere.keySet().stream()
                        .filter(partition -> !classic
                                || (hasPeers && stored.position(partition).isPresent()))
                        .allMatch(partition -> hasReached(partition, stored))
                && (!classic || groupHasReached(broker, elsewhere));
    }

    private static boolean mendsItself(PartitionId partition, StartOffsets stored) {
        return stored.table().acceptsGaps()
                && stored.metadata().ranges().containsKey(partition)
                && stored.position(partition)
                        .filter(position -> stored.metadata().invalidates(partition, position))
                        .isPresent();
    }

    private static boolean hasReached(PartitionId partition, StartOffsets stored) {
        return stored.position(partition)
                .filter(position -> position.isInTopic(stored.metadata().topicId(partition))
                        && position.offset()
                                >= stored.metadata().range(partition).end())
                .isPresent();
    }

    /** For partitions that other members of the group hold. */
    private static boolean groupHasReached(KafkaCluster broker, Map<PartitionId, TopicMetadata.Range> ranges) {
        Map<PartitionId, GroupOffset> offsets = KafkaCluster.await(broker.groupOffsets());
        return ranges.entrySet().stream().allMatch(range -> {
            GroupOffset offset = offsets.get(range.getKey());
            return (offset == null ? range.getValue().start() : offset.offset())
                    >= range.getValue().end();
        });
    }

    private KafkaStream stream(Catalog catalog) {
        Table table = KafkaStorage.require(catalog.table(name));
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
