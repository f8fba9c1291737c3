package dev.penstock.internal.plan;

import dev.penstock.internal.column.Block;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Blocks that come one after another. It serves one thread at a time. */
public interface Feed extends AutoCloseable {
    /** The next block, which has rows, or nothing at the end. */
    Optional<Block> next();

    /** Blocks that the change leaves empty are passed over. */
    default Feed map(UnaryOperator<Block> change) {
        return new Feed() {
            @Override
            public Optional<Block> next() {
                Optional<Block> block;
                do {
                    block = Feed.this.next().map(change);
                } while (block.isPresent() && block.get().rowCount() == 0);
                return block;
            }

            @Override
            public void close() {
                Feed.this.close();
            }
        };
    }

    @Override
    void close();
}
