package dev.penstock.internal.ingest.client;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of a table's topics and their offsets, as Kafka described them at one moment.
 *
 * @param topicIds by name, for the topics that exist
 * @param leaderless the partitions that are offline, and so have no range
 * @param denied the topics that the table's user may not even describe, so that their partitions are not known
 */
public record TopicMetadata(
        String clusterId,
        Map<String, String> topicIds,
        Map<PartitionId, Range> ranges,
        Map<PartitionId, LogEnd> logEnds,
        Set<PartitionId> leaderless,
        Set<String> denied) {
    /** The end is the offset after the last message that a reader of committed transactions can get. */
    public record Range(long start, long end) {}

    /**
     * How far the partition's leader has got.
     *
     * @param highWatermark lies beyond the range's end while a producer's transaction is open
     * @param leaderEpoch absent where the broker keeps no epochs for the partition
     */
    public record LogEnd(long highWatermark, @Nullable Integer leaderEpoch) {}

    public Set<PartitionId> partitions() {
        return Sets.union(ranges.keySet(), leaderless);
    }

    /** Fails if a partition is offline or a topic is denied, for callers that must not leave any partition out. */
    public TopicMetadata requireComplete() {
        leaderless.forEach(this::range);
        if (!denied.isEmpty()) {
            throw new TopicAccessException(denied);
        }
        return this;
    }

    public StoreKey<PartitionPosition> positionKey(KafkaTable table, PartitionId partition) {
        return table.positionKey(clusterId, partition.topic(), partition.number());
    }

    public static String noLeaderMessage(PartitionId partition) {
        return "Kafka has no leader for " + partition + ". Bring back a broker that holds it";
    }

    /** Whether its offset lies before the partition's start, or in an earlier topic of the same name. */
    public boolean invalidates(PartitionId partition, PartitionPosition position) {
        return !position.isInTopic(topicId(partition))
                || position.offset() < range(partition).start();
    }

    public Range range(PartitionId partition) {
        Range range = ranges.get(partition);
        if (range == null) {
            throw new PenstockException(
                    NETWORK_ERROR,
                    leaderless.contains(partition)
                            ? noLeaderMessage(partition)
                            : "Kafka assigned " + partition + ", but does not describe it");
        }
        return range;
    }

    public LogEnd logEnd(PartitionId partition) {
        range(partition);
        return requireNonNull(logEnds.get(partition));
    }

    /** The epoch for a position that is set now. An offset that the partition has not reached is in none. */
    public PartitionPosition.@Nullable Epoch epochAt(PartitionId partition, long offset) {
        LogEnd end = logEnd(partition);
        return end.leaderEpoch() == null || offset > end.highWatermark()
                ? null
                : new PartitionPosition.Epoch(end.leaderEpoch(), offset);
    }

    public String topicId(PartitionId partition) {
        range(partition);
        return requireNonNull(topicIds.get(partition.topic()));
    }
}
