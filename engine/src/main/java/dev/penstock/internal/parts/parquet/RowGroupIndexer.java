package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.Block;
import java.util.List;
import java.util.Map;

/** Sees the rows that a {@link ParquetWriter} writes, and gives it the bytes of each row group's skip indexes. */
public interface RowGroupIndexer {
    RowGroupIndexer NONE = new RowGroupIndexer() {
        @Override
        public void begin(Block block) {}

        @Override
        public void add(int[] rows) {}

        @Override
        public Map<String, List<byte[]>> finishRowGroup() {
            return Map.of();
        }
    };

    /** Comes before the rows of each block. */
    void begin(Block block);

    /** Adds rows of the block to the row group. */
    void add(int[] rows);

    /** The pieces of each index, by the index's key. Every row group has the same keys. */
    Map<String, List<byte[]>> finishRowGroup();
}
