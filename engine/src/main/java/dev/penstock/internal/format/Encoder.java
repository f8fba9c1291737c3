package dev.penstock.internal.format;

import dev.penstock.internal.column.Block;
import java.io.IOException;
import java.time.Duration;

/** Turns the rows of one result into bytes. */
public interface Encoder extends AutoCloseable {
    void write(Block block) throws IOException;

    /** Gives the one row of WITH TOTALS, to be written at the end. Formats that have no place for it leave it out. */
    void addTotals(Block row);

    /** Writes what is still held, and whatever ends the result. It does not close the output. */
    void finish(Duration elapsed) throws IOException;

    /** Once finished, begins another result if it can, and says so. For a small one, a new encoder is most of the cost. */
    default boolean restart() {
        return false;
    }

    /** Only the columnar formats hold anything outside the heap. */
    @Override
    default void close() {}
}
