package dev.penstock.internal.write;

import dev.penstock.internal.node.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/** The messages that a batch has yet to send. Each is known to fit its topic before the first of them is sent. */
final class Outbox {
    /** Beyond this much, a block's messages are not kept but encoded again when they are sent. */
    private static final long MAXIMUM_BYTES =
            Math.min(32L << 20, Runtime.getRuntime().maxMemory() / 64);

    private final List<RowSink.Messages> pending = new ArrayList<>();
    private long sizeBytes;

    void add(LongFunction<RowSink.Messages> encoder) {
        RowSink.Messages messages = encoder.apply(MAXIMUM_BYTES - sizeBytes);
        sizeBytes += messages.sizeBytes();
        pending.add(messages);
    }

    /** This may wait for Kafka, so it is apart from adding, which runs in one of the few turns that all streams share. */
    void requireRoom() {
        pending.forEach(RowSink.Messages::requireRoom);
    }

    boolean isFull() {
        return sizeBytes > MAXIMUM_BYTES;
    }

    void send(Runnable checkpoint) {
        requireRoom();
        pending.forEach(messages -> messages.send(checkpoint));
        pending.clear();
        sizeBytes = 0;
    }
}
