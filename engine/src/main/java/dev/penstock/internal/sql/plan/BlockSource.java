package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.Block;
import java.util.Optional;

/** A stream of blocks. Only one thread may use it at a time. */
public interface BlockSource extends AutoCloseable {
    /** The next block, which has rows, or nothing at the end. */
    Optional<Block> next();

    @Override
    void close();
}
