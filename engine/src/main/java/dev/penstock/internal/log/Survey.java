package dev.penstock.internal.log;

import static dev.penstock.internal.error.ErrorCode.NETWORK_ERROR;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.penstock.internal.catalog.Position;
import dev.penstock.internal.error.PenstockException;
import java.util.Map;
import java.util.Set;

/**
 * What a table's topics hold at one moment.
 *
 * @param topicIds by name, for the topics that exist
 * @param leaderless the partitions that are offline, and so have no range
 */
public record Survey(
        String clusterId, Map<String, String> topicIds, Map<TopicPart, Range> ranges, Set<TopicPart> leaderless) {
    /** The end is the offset after the last message that a reader of committed transactions can get. */
    public record Range(long start, long end) {}

    public Set<TopicPart> partitions() {
        return Sets.union(ranges.keySet(), leaderless);
    }

    /** For what would be wrong if it left a partition out. */
    public Survey requireComplete() {
        leaderless.forEach(this::range);
        return this;
    }

    public static String lackOfLeader(TopicPart partition) {
        return "Kafka has no leader for " + partition + ". Bring back a broker that holds it";
    }

    /** Whether its offset lies before the partition's start, or in an earlier topic of the same name. */
    public boolean invalidates(TopicPart partition, Position position) {
        return !position.topicId().equals(topicId(partition))
                || position.offset() < range(partition).start();
    }

    public Range range(TopicPart partition) {
        Range range = ranges.get(partition);
        if (range == null) {
            throw new PenstockException(
                    NETWORK_ERROR,
                    leaderless.contains(partition)
                            ? lackOfLeader(partition)
                            : "Kafka assigned " + partition + ", but does not describe it");
        }
        return range;
    }

    public String topicId(TopicPart partition) {
        range(partition);
        return requireNonNull(topicIds.get(partition.topic()));
    }
}
