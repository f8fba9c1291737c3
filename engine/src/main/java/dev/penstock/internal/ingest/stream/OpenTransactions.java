package dev.penstock.internal.ingest.stream;

import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Since when a producer's open transaction has kept each partition's last stable offset in one place. Thread-safe. */
public final class OpenTransactions {
    /** The transaction may have begun before it was first seen, since Kafka is asked only now and then. */
    public record OpenTransaction(long firstOffset, Instant firstSeen) {}

    private Map<PartitionId, OpenTransaction> oldest = Map.of();

    synchronized void notice(TopicMetadata metadata, Instant now) {
        Map<PartitionId, OpenTransaction> open = new HashMap<>();
        metadata.ranges().forEach((partition, range) -> {
            if (range.end() < metadata.logEnd(partition).highWatermark()) {
                open.put(
                        partition,
                        in(partition)
                                .filter(known -> known.firstOffset() == range.end())
                                .orElse(new OpenTransaction(range.end(), now)));
            }
        });
        oldest = open;
    }

    public synchronized Optional<OpenTransaction> in(PartitionId partition) {
        return Optional.ofNullable(oldest.get(partition));
    }
}
