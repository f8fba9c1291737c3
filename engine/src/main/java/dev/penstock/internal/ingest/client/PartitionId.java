package dev.penstock.internal.ingest.client;

import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.Comparator;

/** One partition of a topic. */
public record PartitionId(String topic, int number) implements Comparable<PartitionId> {
    public OffsetRange offsets(TableName reader, long first, long last) {
        return new OffsetRange(
                new OffsetRange.Source(reader.requireDatabase(), reader.table(), topic, number), first, last);
    }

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
