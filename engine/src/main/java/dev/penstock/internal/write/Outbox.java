package dev.penstock.internal.write;

import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.log.Outgoing;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.topic.Envelopes;
import java.util.ArrayList;
import java.util.List;

/** The messages that a batch has yet to send. Each is known to fit its topic before the first of them is sent. */
final class Outbox {
    /** Beyond this much, a block's messages are not kept but encoded again when they are sent. */
    private static final long MAXIMUM_BYTES =
            Math.min(32L << 20, Runtime.getRuntime().maxMemory() / 64);

    private record Parcel(KafkaTable table, List<Outgoing> messages, long largestBytes) {}

    private final QueryContext context;
    private final List<Parcel> parcels = new ArrayList<>();
    private long sizeBytes;

    Outbox(QueryContext context) {
        this.context = context;
    }

    /** The block has the table's stored columns. */
    void add(Table table, Block block) {
        KafkaTable kafka = context.kafka(table);
        List<Outgoing> messages = new Envelopes(kafka, context.node().schemas()).of(block);
        long largestBytes = 0;
        List<Outgoing> kept = new ArrayList<>();
        for (Outgoing message : messages) {
            long size = message.sizeBytes();
            largestBytes = Math.max(largestBytes, size);
            sizeBytes += size;
            if (!isFull()) {
                kept.add(message);
            }
        }
        parcels.add(new Parcel(kafka, isFull() ? messages : kept, largestBytes));
    }

    /** This may wait for Kafka, so it is apart from adding, which runs in one of the few turns that all streams share. */
    void requireRoom() {
        parcels.forEach(parcel ->
                context.node().brokers().writer(parcel.table()).requireRoom(parcel.messages(), parcel.largestBytes()));
    }

    boolean isFull() {
        return sizeBytes > MAXIMUM_BYTES;
    }

    void send(Runnable checkpoint) {
        requireRoom();
        for (Parcel parcel : parcels) {
            context.node().brokers().writer(parcel.table()).send(parcel.messages(), checkpoint);
        }
        parcels.clear();
        sizeBytes = 0;
    }
}
