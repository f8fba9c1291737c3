package dev.penstock.internal.format;

import dev.penstock.internal.base.column.Block;
import dev.penstock.spi.RowsAndBytes;
import java.io.IOException;
import java.time.Duration;

/** Encodes the blocks of one query result in an output format. */
public interface Encoder extends AutoCloseable {
    void write(Block block) throws IOException;

    /** Gives the one row of WITH TOTALS, to be written at the end. Formats that have no place for it leave it out. */
    default void addTotals(Block row) {}

    /** The same for the setting {@code extremes}: a row of the least values, and one of the greatest. */
    default void addExtremes(Block rows) {}

    /** Tells how much the query read, for the formats that end with statistics. */
    default void setRead(RowsAndBytes read) {}

    /** Writes what is still held, and whatever ends the result. It does not close the output. */
    void finish(Duration elapsed) throws IOException;

    /**
     * After {@link #finish}, starts another result and returns true, or returns false if this encoder cannot be reused.
     * For a small result, creating the encoder is most of the cost.
     */
    default boolean restart() {
        return false;
    }

    /** Frees memory outside the heap, which only the columnar formats hold. */
    @Override
    default void close() {}
}
