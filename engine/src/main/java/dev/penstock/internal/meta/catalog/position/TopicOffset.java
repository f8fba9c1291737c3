package dev.penstock.internal.meta.catalog.position;

/**
 * An offset in one Kafka partition.
 *
 * @param topicId tells the topic from an earlier one of the same name. It is empty where that is not known
 */
public record TopicOffset(long offset, String topicId) {
    /** How the store's entries name a partition. */
    public static String key(String topic, int partition) {
        return topic + "/" + partition;
    }

    public boolean isInTopic(String id) {
        return topicId.isEmpty() || id.isEmpty() || topicId.equals(id);
    }

    /** The earlier of the two. This one was recorded first, so it stands if the topic has been created again. */
    public TopicOffset earlier(TopicOffset later) {
        return isInTopic(later.topicId) && later.offset < offset ? new TopicOffset(later.offset, topicId) : this;
    }
}
