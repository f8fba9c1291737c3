package dev.penstock.internal.ingest.topic;

import static dev.penstock.spi.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.format.confluent.ConfluentFraming;
import dev.penstock.internal.format.infer.SampledMessage;
import dev.penstock.internal.ingest.client.CopiedMessage;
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

/** Some of a topic's oldest and newest messages, since its fields may have changed between them. */
final class TopicSample {
    private static final int MAXIMUM_MESSAGES = 2000;
    private static final long MAXIMUM_BYTES = 16L << 20;
    private static final int MAXIMUM_PARTITIONS = 10;

    record Entry(PartitionId partition, CopiedMessage message) {}

    private final KafkaTable table;
    private final List<Entry> entries = new ArrayList<>();

    /** Reads the sample. */
    TopicSample(KafkaTable table) {
        this.table = table;
        try (KafkaTopicReader reader = new KafkaTopicReader(table)) {
            SortedMap<PartitionId, TopicMetadata.Range> ranges =
                    new TreeMap<>(reader.metadata().ranges());
            ranges.values().removeIf(range -> range.start() >= range.end());
            int shares = 2 * Math.min(MAXIMUM_PARTITIONS, ranges.size());
            int sampled = 0;
            for (Map.Entry<PartitionId, TopicMetadata.Range> entry : ranges.entrySet()) {
                int before = entries.size();
                PartitionId partition = entry.getKey();
                TopicMetadata.Range range = entry.getValue();
                long next =
                        take(partition, reader.read(partition, range), shares).orElse(range.end());
                // As many as the oldest that made a share, which are few if they are large.
                TopicMetadata.Range newest =
                        new TopicMetadata.Range(Math.max(next, range.end() - (entries.size() - before)), range.end());
                takeLast(partition, reader.read(partition, newest), shares);
                if (entries.size() > before && ++sampled == MAXIMUM_PARTITIONS) {
                    break;
                }
            }
        }
    }

    /** No message is empty, unless a header names its schema. */
    List<Entry> entries() {
        return entries;
    }

    /** At least one message. */
    List<SampledMessage> forInference() {
        if (entries.isEmpty()) {
            throw new PenstockException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "Topic " + String.join(", ", table.topics())
                            + " is empty, so its columns cannot be inferred. Send it some messages first");
        }
        return Lists.transform(
                entries,
                entry -> new SampledMessage(
                        entry.partition().topic(),
                        entry.message().lastHeader(ConfluentFraming.SCHEMA_HEADER),
                        entry.message().raw()));
    }

    private static boolean mayHoldRow(Message message) {
        ByteBuffer value = message.value();
        return value != null && (value.hasRemaining() || message.lastHeader(ConfluentFraming.SCHEMA_HEADER) != null);
    }

    private void takeLast(PartitionId partition, Iterator<Message> messages, int shares) {
        Deque<CopiedMessage> last = new ArrayDeque<>();
        long sizeBytes = 0;
        while (messages.hasNext()) {
            Message message = messages.next();
            if (mayHoldRow(message)) {
                while (sizeBytes >= MAXIMUM_BYTES / shares) {
                    sizeBytes -= last.removeFirst().sizeBytes();
                }
                last.addLast(CopiedMessage.of(message));
                sizeBytes += last.getLast().sizeBytes();
            }
        }
        last.forEach(message -> entries.add(new Entry(partition, message)));
    }

    /** Takes one share of the sample, and returns the offset to go on from unless the messages ran out. */
    private OptionalLong take(PartitionId partition, Iterator<Message> messages, int shares) {
        int count = 0;
        long sizeBytes = 0;
        while (messages.hasNext()) {
            Message message = messages.next();
            if (mayHoldRow(message)) {
                CopiedMessage copy = CopiedMessage.of(message);
                entries.add(new Entry(partition, copy));
                sizeBytes += copy.sizeBytes();
                if (++count >= MAXIMUM_MESSAGES / shares || sizeBytes >= MAXIMUM_BYTES / shares) {
                    return OptionalLong.of(message.offset() + 1);
                }
            }
        }
        return OptionalLong.empty();
    }
}
