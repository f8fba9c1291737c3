package dev.penstock.internal.topic;

import dev.penstock.internal.log.Brokers;
import dev.penstock.internal.log.Outgoing;
import dev.penstock.internal.node.RowSink;
import dev.penstock.internal.table.KafkaTable;
import java.util.ArrayList;
import java.util.List;

/** The messages that one block of rows becomes, on their way to a Kafka table's topic. */
record EncodedMessages(Brokers brokers, KafkaTable table, List<Outgoing> messages, long sizeBytes, long largestBytes)
        implements RowSink.Messages {
    /** The given list encodes each message when it is read. If they exceed the room, they are encoded again for sending. */
    static EncodedMessages of(Brokers brokers, KafkaTable table, List<Outgoing> encoding, long roomBytes) {
        long sizeBytes = 0;
        long largestBytes = 0;
        List<Outgoing> kept = new ArrayList<>();
        for (Outgoing message : encoding) {
            long size = message.sizeBytes();
            largestBytes = Math.max(largestBytes, size);
            sizeBytes += size;
            if (sizeBytes <= roomBytes) {
                kept.add(message);
            }
        }
        return new EncodedMessages(brokers, table, sizeBytes <= roomBytes ? kept : encoding, sizeBytes, largestBytes);
    }

    @Override
    public void requireRoom() {
        brokers.writer(table).requireRoom(messages, largestBytes);
    }

    @Override
    public void send(Runnable checkpoint) {
        brokers.writer(table).send(messages, checkpoint);
    }
}
