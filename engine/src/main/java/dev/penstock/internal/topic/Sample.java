package dev.penstock.internal.topic;

import static dev.penstock.internal.error.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.log.Brokers;
import dev.penstock.internal.log.Message;
import dev.penstock.internal.log.Reader;
import dev.penstock.internal.log.Survey;
import dev.penstock.internal.log.TopicPart;
import dev.penstock.internal.table.KafkaTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/** Takes some of a topic's oldest and newest messages, since its fields may have changed between them. */
final class Sample {
    private static final int MAXIMUM_MESSAGES = 2000;
    private static final long MAXIMUM_BYTES = 16L << 20;
    private static final int MAXIMUM_PARTITIONS = 10;

    private Sample() {}

    /** The values of at least one message. None is empty. */
    static List<Bytes> of(KafkaTable table, Brokers brokers) {
        List<Bytes> values = new ArrayList<>();
        try (Reader reader = brokers.reader(table)) {
            SortedMap<TopicPart, Survey.Range> ranges =
                    new TreeMap<>(Topic.survey(table, reader).ranges());
            ranges.values().removeIf(range -> range.start() >= range.end());
            int shares = 2 * Math.min(MAXIMUM_PARTITIONS, ranges.size());
            int sampled = 0;
            for (Map.Entry<TopicPart, Survey.Range> entry : ranges.entrySet()) {
                int before = values.size();
                Survey.Range range = entry.getValue();
                long next =
                        take(reader.read(entry.getKey(), range), shares, values).orElse(range.end());
                // As many as the oldest that made a share, which are few if they are large.
                Survey.Range newest =
                        new Survey.Range(Math.max(next, range.end() - (values.size() - before)), range.end());
                takeLast(reader.read(entry.getKey(), newest), shares, values);
                if (values.size() > before && ++sampled == MAXIMUM_PARTITIONS) {
                    break;
                }
            }
        }
        if (values.isEmpty()) {
            throw new PenstockException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "Topic " + String.join(", ", table.topics())
                            + " is empty, so its columns cannot be inferred. Send it some messages first");
        }
        return values;
    }

    private static void takeLast(Iterator<Message> messages, int shares, List<Bytes> values) {
        Deque<Bytes> last = new ArrayDeque<>();
        long sizeBytes = 0;
        while (messages.hasNext()) {
            Bytes value = Bytes.copyOf(messages.next().value());
            if (value.length() > 0) {
                while (sizeBytes >= MAXIMUM_BYTES / shares) {
                    sizeBytes -= last.removeFirst().length();
                }
                last.addLast(value);
                sizeBytes += value.length();
            }
        }
        values.addAll(last);
    }

    /** Takes one share of the sample, and returns the offset to go on from unless the messages ran out. */
    private static OptionalLong take(Iterator<Message> messages, int shares, List<Bytes> values) {
        int count = 0;
        long sizeBytes = 0;
        while (messages.hasNext()) {
            Message message = messages.next();
            Bytes value = Bytes.copyOf(message.value());
            if (value.length() > 0) {
                values.add(value);
                sizeBytes += value.length();
                if (++count >= MAXIMUM_MESSAGES / shares || sizeBytes >= MAXIMUM_BYTES / shares) {
                    return OptionalLong.of(message.offset() + 1);
                }
            }
        }
        return OptionalLong.empty();
    }
}
