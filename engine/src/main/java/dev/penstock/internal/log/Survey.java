package dev.penstock.internal.log;

import static dev.penstock.internal.error.ErrorCode.NETWORK_ERROR;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.error.PenstockException;
import java.util.Map;

/**
 * What a table's topics hold at one moment.
 *
 * @param topicIds by name, for the topics that exist
 */
public record Survey(String clusterId, Map<String, String> topicIds, Map<TopicPart, Range> ranges) {
    /** The end is the offset after the last message that a reader of committed transactions can get. */
    public record Range(long start, long end) {}

    public Range range(TopicPart partition) {
        Range range = ranges.get(partition);
        if (range == null) {
            throw new PenstockException(NETWORK_ERROR, "Kafka assigned " + partition + ", but does not describe it");
        }
        return range;
    }

    public String topicId(TopicPart partition) {
        range(partition);
        return requireNonNull(topicIds.get(partition.topic()));
    }
}
