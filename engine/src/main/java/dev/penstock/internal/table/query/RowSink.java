package dev.penstock.internal.table.query;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Outbox;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.definition.MergeTree;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** The ways in which a {@link Storage} can make rows part of the next commit. */
public interface RowSink {
    /** Rows that are encoded for another system. */
    interface Messages {
        long sizeBytes();

        /** Fails if the other system would refuse one of them, or has no room. It may have to ask that system. */
        void requireRoom();

        /**
         * Either sends them and waits until all are acknowledged, or hands them over as rows of an outbox.
         *
         * @param checkpoint runs now and then, and throws to give up
         * @param outbox takes blocks of {@code system.kafka_outbox}, which become part of the commit
         */
        void deliver(Runnable checkpoint, BiConsumer<Outbox, Block> outbox);
    }

    /** False for the rows that an INSERT gives to the table itself. */
    boolean isFromView();

    void addParts(MergeTree tree);

    /** The insertion runs inside the commit. */
    void addEntries(Consumer<Transaction> insertion);

    /** The messages are delivered before the commit. The encoder is told how many bytes of them it may keep in memory. */
    void addMessages(LongFunction<Messages> encoder);
}
