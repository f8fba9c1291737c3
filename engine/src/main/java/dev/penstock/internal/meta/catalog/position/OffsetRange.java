package dev.penstock.internal.meta.catalog.position;

import dev.penstock.internal.sql.syntax.TableName;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The messages from {@code first} to {@code last}, both included, that a Kafka table has read from one partition. */
public record OffsetRange(Source source, long first, long last) {
    public record Source(String database, String table, String topic, int partition) {
        public TableName reader() {
            return new TableName(database, table);
        }
    }

    /** Whether the two have a message in common, whichever tables have read them. */
    public boolean overlaps(OffsetRange other) {
        return source.topic.equals(other.source.topic)
                && source.partition == other.source.partition
                && first <= other.last
                && other.first <= last;
    }

    /** For each partition, the one range that spans all those given. */
    public static List<OffsetRange> span(Collection<OffsetRange> ranges) {
        Map<Source, OffsetRange> spans = new LinkedHashMap<>();
        for (OffsetRange range : ranges) {
            spans.merge(
                    range.source,
                    range,
                    (a, b) -> new OffsetRange(a.source, Math.min(a.first, b.first), Math.max(a.last, b.last)));
        }
        return List.copyOf(spans.values());
    }
}
