package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;

import dev.penstock.PenstockException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The highest leader epoch that one client has met in each partition. Kafka's client takes a leader of a lower epoch for
 * stale, and waits for another without an error. Epochs do fall when a broker is restored from a copy of its disk, and then
 * only a new client can read the partition.
 */
final class SeenLeaderEpochs {
    private final Map<TopicPartition, Integer> highest = new HashMap<>();
    private final Set<TopicPartition> unknownToLeader = new HashSet<>();
    private @Nullable TopicPartition unreadable;

    /** For each position that the client reaches, by a fetch or by a seek. */
    void note(TopicPartition partition, OffsetAndMetadata position) {
        int epoch = position.leaderEpoch().orElse(-1);
        if (epoch < highest.merge(partition, epoch, Math::max) && unknownToLeader.contains(partition)) {
            unreadable = partition;
        }
    }

    /** The partition's leader could not say where the position's epoch ends. */
    void noteUnknownToLeader(TopicPartition partition) {
        unknownToLeader.add(partition);
    }

    /** Fails once a seek has moved such a partition to a lower epoch, so that the member is replaced. */
    void requireUsableClient() {
        if (unreadable != null) {
            throw new PenstockException(
                    NETWORK_ERROR, "The leader epoch of " + unreadable + " has fallen, so the consumer connects anew");
        }
    }
}
