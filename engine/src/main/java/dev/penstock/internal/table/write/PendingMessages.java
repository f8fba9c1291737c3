package dev.penstock.internal.table.write;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.table.query.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;

/** The messages that a batch has yet to deliver. Each is known to fit its topic before the first is delivered. */
final class PendingMessages {

    private final List<RowSink.Messages> pending = new ArrayList<>();
    private long sizeBytes;

    void add(LongFunction<RowSink.Messages> encoder) {
        RowSink.Messages messages = encoder.apply(MemoryBudget.OUTGOING_MESSAGES.bytes() - sizeBytes);
        sizeBytes += messages.sizeBytes();
        pending.add(messages);
    }

    /** This may wait for Kafka, so it is apart from adding, which runs in one of the few turns that all streams share. */
    void requireRoom() {
        pending.forEach(RowSink.Messages::requireRoom);
    }

    boolean isFull() {
        return sizeBytes > MemoryBudget.OUTGOING_MESSAGES.bytes();
    }

    void deliver(Runnable checkpoint, BiConsumer<Outbox, Block> outbox) {
        requireRoom();
        pending.forEach(messages -> messages.deliver(checkpoint, outbox));
        pending.clear();
        sizeBytes = 0;
    }
}
