package dev.penstock.internal.log;

import java.util.Map;

/**
 * What a table's topics hold at one moment.
 *
 * @param topicIds by name, for the topics that exist
 */
public record Survey(String clusterId, Map<String, String> topicIds, Map<TopicPart, Range> ranges) {
    /** The end is the offset after the last message that a reader of committed transactions can get. */
    public record Range(long start, long end) {}
}
