package dev.penstock.internal.ingest.client;

import static dev.penstock.spi.ErrorCode.NETWORK_ERROR;

import com.google.common.collect.ImmutableSortedSet;
import dev.penstock.PenstockException;
import java.util.Set;

/** Kafka refuses the table's user some topics. The client that threw it still serves the others. */
public final class TopicAccessException extends PenstockException {
    private static final long serialVersionUID = 1;

    private final ImmutableSortedSet<String> topics;

    public TopicAccessException(Set<String> topics) {
        super(NETWORK_ERROR, explanation(String.join(", ", ImmutableSortedSet.copyOf(topics))));
        this.topics = ImmutableSortedSet.copyOf(topics);
    }

    public static String explanation(String topic) {
        return "Not authorized to read topic " + topic + ". Give the table's Kafka user the READ right on it";
    }

    public Set<String> topics() {
        return topics;
    }
}
