package dev.penstock.internal.catalog;

import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * One Parquet file: sorted rows of one partition. It never changes; a merge makes a new part.
 *
 * @param schemaVersion says which of the table's {@link Schemas} the file has
 * @param firstBlock the start of the range of commits whose rows it holds; the ranges of a partition never overlap
 * @param level how many merges deep it is; an insert that applies the engine's rule counts as one
 * @param bounds for pruning; a column that has none here may hold anything
 */
public record Part(
        UUID id,
        UUID table,
        int schemaVersion,
        Partition partition,
        long firstBlock,
        long lastBlock,
        int level,
        long rowCount,
        long sizeBytes,
        long createdMillis,
        List<Bounds> bounds) {
    public Part {
        bounds = Objects.requireNonNullElse(bounds, List.of());
    }

    /** The least and the greatest value of a column, as a number or as the hexadecimal digits of a string. */
    public record Bounds(String column, String type, String least, String greatest) {}

    /** The value of the partition key: as an id for names, and as people read it. */
    public record Partition(String id, String text) {}

    /** The same file, as if it had been inserted as the given block. */
    public Part asBlock(long block) {
        return new Part(
                id, table, schemaVersion, partition, block, block, 0, rowCount, sizeBytes, createdMillis, bounds);
    }

    /** As ClickHouse names parts. */
    public String name() {
        return partition.id() + "_" + firstBlock + "_" + lastBlock + "_" + level;
    }
}
