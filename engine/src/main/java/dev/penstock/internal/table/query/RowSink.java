package dev.penstock.internal.table.query;

import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.definition.MergeTree;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** The ways in which a {@link Storage} can make rows part of the next commit. */
public interface RowSink {
    /** Rows that are encoded for another system. */
    interface Messages {
        long sizeBytes();

        /** Fails if the other system would refuse one of them for its size. It may have to ask that system. */
        void requireRoom();

        /** Returns once all are acknowledged. The checkpoint runs now and then, and throws to give up. */
        void send(Runnable checkpoint);
    }

    void addParts(MergeTree tree);

    /** The insertion runs inside the commit. */
    void addEntries(Consumer<Transaction> insertion);

    /** The messages are sent before the commit. The encoder is told how many bytes of them it may keep in memory. */
    void addMessages(LongFunction<Messages> encoder);
}
