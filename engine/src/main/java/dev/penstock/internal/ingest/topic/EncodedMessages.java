package dev.penstock.internal.ingest.topic;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.ingest.client.MessageWriter;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.outbox.OutboxRows;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.table.query.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * The messages that one block of rows becomes, on their way to a Kafka table's topic.
 *
 * @param outbox present if they are committed to that, and not sent at once
 */
record EncodedMessages(
        Supplier<MessageWriter> writer,
        Optional<Outbox> outbox,
        List<OutgoingMessage> messages,
        long sizeBytes,
        long largestBytes)
        implements RowSink.Messages {
    /** The given list encodes each message when it is read. If they exceed the room, they are encoded again for sending. */
    static EncodedMessages of(
            Supplier<MessageWriter> writer, Optional<Outbox> outbox, List<OutgoingMessage> encoding, long roomBytes) {
        long sizeBytes = 0;
        long largestBytes = 0;
        List<OutgoingMessage> kept = new ArrayList<>();
        for (OutgoingMessage message : encoding) {
            long size = message.sizeBytes();
            largestBytes = Math.max(largestBytes, size);
            sizeBytes += size;
            if (sizeBytes <= roomBytes) {
                kept.add(message);
            }
        }
        return new EncodedMessages(writer, outbox, sizeBytes <= roomBytes ? kept : encoding, sizeBytes, largestBytes);
    }

    @Override
    public void requireRoom() {
        if (outbox.isPresent()) {
            writer.get().requireAcceptable(messages, largestBytes);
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
