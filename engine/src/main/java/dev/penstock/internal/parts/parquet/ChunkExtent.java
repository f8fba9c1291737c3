package dev.penstock.internal.parts.parquet;

import org.apache.parquet.format.ColumnMetaData;

/** The range of a file's bytes that holds the pages of a column chunk. */
record ChunkExtent(long start, long end) {
    static ChunkExtent of(ColumnMetaData chunk) {
        long start =
                chunk.isSetDictionary_page_offset() ? chunk.getDictionary_page_offset() : chunk.getData_page_offset();
        return new ChunkExtent(start, start + chunk.getTotal_compressed_size());
    }
}
