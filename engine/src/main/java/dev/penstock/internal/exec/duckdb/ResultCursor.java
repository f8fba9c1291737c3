package dev.penstock.internal.exec.duckdb;

import dev.penstock.internal.base.column.Block;
import java.util.Optional;

/** The rows of a plan, computed as they are asked for. */
public interface ResultCursor extends AutoCloseable {
    /** The next rows, or nothing at the end. The block is full once it has at least the given number. */
    default Optional<Block> next(long maximumRows) {
        return next(maximumRows, Long.MAX_VALUE);
    }

    /** The block is also full once it has at least the given size. */
    Optional<Block> next(long maximumRows, long maximumBytes);

    @Override
    void close();
}
