package dev.penstock.internal.ingest.topic;

import static dev.penstock.spi.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.confluent.ConfluentFraming;
import dev.penstock.internal.format.infer.SampledMessage;
import dev.penstock.internal.ingest.client.Message;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.kafka.KafkaTopicReader;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes some of a topic's oldest and newest messages, since its fields may have changed between them. */
final class TopicSample {
    private static final int MAXIMUM_MESSAGES = 2000;
    private static final long MAXIMUM_BYTES = 16L << 20;
    private static final int MAXIMUM_PARTITIONS = 10;

    private TopicSample() {}

    /** At least one message. None is empty, unless a header names its schema. */
    static List<SampledMessage> of(KafkaTable table) {
        List<SampledMessage> sample = new ArrayList<>();
        try (KafkaTopicReader reader = new KafkaTopicReader(table)) {
            SortedMap<PartitionId, TopicMetadata.Range> ranges =
                    new TreeMap<>(reader.metadata().ranges());
            ranges.values().removeIf(range -> range.start() >= range.end());
            int shares = 2 * Math.min(MAXIMUM_PARTITIONS, ranges.size());
            int sampled = 0;
            for (Map.Entry<PartitionId, TopicMetadata.Range> entry : ranges.entrySet()) {
                int before = sample.size();
                TopicMetadata.Range range = entry.getValue();
                long next = take(entry.getKey().topic(), reader.read(entry.getKey(), range), shares, sample)
                        .orElse(range.end());
                // As many as the oldest that made a share, which are few if they are large.
                TopicMetadata.Range newest =
                        new TopicMetadata.Range(Math.max(next, range.end() - (sample.size() - before)), range.end());
                takeLast(entry.getKey().topic(), reader.read(entry.getKey(), newest), shares, sample);
                if (sample.size() > before && ++sampled == MAXIMUM_PARTITIONS) {
                    break;
                }
            }
        }
        if (sample.isEmpty()) {
            throw new PenstockException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "Topic " + String.join(", ", table.topics())
                            + " is empty, so its columns cannot be inferred. Send it some messages first");
        }
        return sample;
    }

    /** Null for a message that can hold no row. */
    private static @Nullable SampledMessage copy(String topic, Message message) {
        ByteBuffer value = message.value();
        Bytes header = message.lastHeader(ConfluentFraming.SCHEMA_HEADER);
        return value == null || (!value.hasRemaining() && header == null)
                ? null
                : new SampledMessage(topic, header, Bytes.copyOf(value));
    }

    private static void takeLast(String topic, Iterator<Message> messages, int shares, List<SampledMessage> sample) {
        Deque<SampledMessage> last = new ArrayDeque<>();
        long sizeBytes = 0;
        while (messages.hasNext()) {
            SampledMessage copy = copy(topic, messages.next());
            if (copy != null) {
                while (sizeBytes >= MAXIMUM_BYTES / shares) {
                    sizeBytes -= last.removeFirst().value().length();
                }
                last.addLast(copy);
                sizeBytes += copy.value().length();
            }
        }
        sample.addAll(last);
    }

    /** Takes one share of the sample, and returns the offset to go on from unless the messages ran out. */
    private static OptionalLong take(
            String topic, Iterator<Message> messages, int shares, List<SampledMessage> sample) {
        int count = 0;
        long sizeBytes = 0;
        while (messages.hasNext()) {
            Message message = messages.next();
            SampledMessage copy = copy(topic, message);
            if (copy != null) {
                sample.add(copy);
                sizeBytes += copy.value().length();
                if (++count >= MAXIMUM_MESSAGES / shares || sizeBytes >= MAXIMUM_BYTES / shares) {
                    return OptionalLong.of(message.offset() + 1);
                }
            }
        }
        return OptionalLong.empty();
    }
}
