package dev.penstock.internal.ingest.consume;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Notices in the topics' metadata that a leader epoch has fallen, as when a broker is restored from a copy of its disk. A
 * client that has met the higher epoch takes that leader for stale, and fetches nothing from it without any error.
 */
final class LeaderEpochWatch {
    private record Seen(String topicId, int epoch) {}

    private final Map<PartitionId, Seen> seen = new HashMap<>();
    private @Nullable PartitionId fallen;

    /** A topic that was created again starts its epochs anew, which the client understands by itself. */
    synchronized void note(TopicMetadata metadata) {
        metadata.logEnds().forEach((partition, end) -> {
            if (end.leaderEpoch() != null) {
                Seen now = new Seen(metadata.topicIds().getOrDefault(partition.topic(), ""), end.leaderEpoch());
                Seen before = seen.put(partition, now);
                if (before != null && before.topicId().equals(now.topicId()) && now.epoch() < before.epoch()) {
                    fallen = partition;
                }
            }
        });
    }

    /** Fails once for each fall, so that the consumer's client is replaced. */
    synchronized void requireUsableClient() {
        PartitionId partition = fallen;
        fallen = null;
        if (partition != null) {
            throw new PenstockException(
                    NETWORK_ERROR, "The leader epoch of " + partition + " has fallen, so the consumer connects anew");
        }
    }
}
