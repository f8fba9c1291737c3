package dev.penstock.internal.ingest.topic;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.client.TopicWriter;
import dev.penstock.internal.ingest.outbox.OutboxRows;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.table.query.RowSink;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The messages that one block of rows becomes, on their way to a Kafka table's topic.
 *
 * @param outbox present if they are committed to that, and not sent at once
 * @param extremes the few that a topic would refuse first, for anything but their size
 */
record EncodedMessages(
        Supplier<TopicWriter> writer,
        Optional<Outbox> outbox,
        List<OutgoingMessage> messages,
        long sizeBytes,
        long largestBytes,
        List<OutgoingMessage> extremes)
        implements RowSink.Messages {
    private static final Comparator<OutgoingMessage> BY_TIME =
            Comparator.comparingLong(message -> Objects.requireNonNull(message.timestampMillis()));

    /** The given list encodes each message when it is read. If they exceed the room, they are encoded again for sending. */
    static EncodedMessages of(
            Supplier<TopicWriter> writer, Optional<Outbox> outbox, List<OutgoingMessage> encoding, long roomBytes) {
        long sizeBytes = 0;
        long largestBytes = 0;
        List<OutgoingMessage> kept = new ArrayList<>();
        OutgoingMessage keyless = null;
        OutgoingMessage earliest = null;
        OutgoingMessage latest = null;
        for (OutgoingMessage message : encoding) {
            keyless = message.key() == null ? message : keyless;
            if (message.timestampMillis() != null) {
                earliest = earliest == null || BY_TIME.compare(message, earliest) < 0 ? message : earliest;
                latest = latest == null || BY_TIME.compare(message, latest) > 0 ? message : latest;
            }
            long size = message.sizeBytes();
            largestBytes = Math.max(largestBytes, size);
            sizeBytes += size;
            if (sizeBytes <= roomBytes) {
                kept.add(message);
            }
        }
        return new EncodedMessages(
                writer,
                outbox,
                sizeBytes <= roomBytes ? kept : encoding,
                sizeBytes,
                largestBytes,
                Stream.of(keyless, earliest, latest).flatMap(Stream::ofNullable).toList());
    }

    @Override
    public void requireRoom() {
        if (outbox.isPresent()) {
            writer.get().requireAcceptable(messages, largestBytes, extremes);
        } else {
            writer.get().requireWithinSizeLimit(messages, largestBytes);
        }
    }

    @Override
    public void deliver(Runnable checkpoint, BiConsumer<Outbox, Block> rows) {
        outbox.ifPresentOrElse(
                into -> OutboxRows.forEachBatch(into, messages, batch -> rows.accept(into, batch)),
                () -> writer.get().send(messages, checkpoint));
    }
}
