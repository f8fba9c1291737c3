package dev.penstock.internal.ingest.topic;

import dev.penstock.internal.ingest.client.OutgoingMessage;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.kafka.KafkaProducers;
import dev.penstock.internal.table.query.RowSink;
import java.util.ArrayList;
import java.util.List;

/** The messages that one block of rows becomes, on their way to a Kafka table's topic. */
record EncodedMessages(
        KafkaProducers producers, KafkaTable table, List<OutgoingMessage> messages, long sizeBytes, long largestBytes)
        implements RowSink.Messages {
    /** The given list encodes each message when it is read. If they exceed the room, they are encoded again for sending. */
    static EncodedMessages of(
            KafkaProducers producers, KafkaTable table, List<OutgoingMessage> encoding, long roomBytes) {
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
        return new EncodedMessages(producers, table, sizeBytes <= roomBytes ? kept : encoding, sizeBytes, largestBytes);
    }

    @Override
    public void requireRoom() {
        producers.writer(table).requireWithinSizeLimit(messages, largestBytes);
    }

    @Override
    public void send(Runnable checkpoint) {
        producers.writer(table).send(messages, checkpoint);
    }
}
