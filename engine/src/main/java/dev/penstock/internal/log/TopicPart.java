package dev.penstock.internal.log;

import java.util.Comparator;

/** One partition of a topic. */
public record TopicPart(String topic, int number) implements Comparable<TopicPart> {
    @Override
    public int compareTo(TopicPart other) {
        return Comparator.comparing(TopicPart::topic)
                .thenComparingInt(TopicPart::number)
                .compare(this, other);
    }

    @Override
    public String toString() {
        return "topic " + topic + ", partition " + number;
    }
}
