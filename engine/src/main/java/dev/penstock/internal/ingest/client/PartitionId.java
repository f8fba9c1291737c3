package dev.penstock.internal.ingest.client;

import java.util.Comparator;

/** One partition of a topic. */
public record PartitionId(String topic, int number) implements Comparable<PartitionId> {
    @Override
    public int compareTo(PartitionId other) {
        return Comparator.comparing(PartitionId::topic)
                .thenComparingInt(PartitionId::number)
                .compare(this, other);
    }

    @Override
    public String toString() {
        return "topic " + topic + ", partition " + number;
    }
}
