package dev.penstock.internal.catalog;

import java.util.UUID;

/**
 * One Parquet file: sorted rows of one partition. It never changes; a merge makes a new part.
 *
 * @param firstBlock the start of the range of commits whose rows it holds; the ranges of a partition never overlap
 * @param level how many merges deep it is
 */
public record Part(
        UUID id,
        UUID table,
        Partition partition,
        long firstBlock,
        long lastBlock,
        int level,
        long rowCount,
        long sizeBytes,
        long createdMillis) {

    /** The value of the partition key: as an id for names, and as people read it. */
    public record Partition(String id, String text) {}

    /** As ClickHouse names parts. */
    public String name() {
        return partition.id() + "_" + firstBlock + "_" + lastBlock + "_" + level;
    }
}
