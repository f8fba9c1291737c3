package dev.penstock.internal.ingest.kafka;

import dev.penstock.internal.ingest.client.OutgoingMessage;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/**
 * A topic's {@code max.message.bytes}. The broker holds it against a batch as it was sent, and again as it is stored, if
 * the topic has a codec of its own.
 *
 * @param codecs the producer's, and the topic's if it has one
 */
record MessageSizeLimit(int bytes, List<Compression> codecs) {
    /** Whether any message of this {@link OutgoingMessage#sizeBytes} fits, though a codec may add to what it cannot compress. */
    boolean alwaysFits(long sizeBytes) {
        return sizeBytes + sizeBytes / 4 + 100 <= bytes;
    }

    /** The size that the broker holds against the limit, for a message in a batch of its own. */
    int measure(OutgoingMessage message) {
        SimpleRecord record = new SimpleRecord(
                Objects.requireNonNullElse(message.timestampMillis(), 0L),
                message.key() == null ? null : message.key().array(),
                message.value().array(),
                message.headers().stream()
                        .map(header ->
                                new RecordHeader(header.name(), header.value().array()))
                        .toArray(Header[]::new));
        return codecs.stream()
                .mapToInt(codec -> MemoryRecords.withRecords(codec, record).sizeInBytes())
                .max()
                .orElseThrow();
    }
}
