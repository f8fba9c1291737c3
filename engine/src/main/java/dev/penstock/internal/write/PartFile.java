package dev.penstock.internal.write;

import dev.penstock.internal.catalog.Part;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** A Parquet file that is written, and becomes a part if a commit gives it block numbers. */
public record PartFile(
        UUID id,
        UUID table,
        int schemaVersion,
        Path path,
        Part.Partition partition,
        long rowCount,
        long sizeBytes,
        List<Part.Bounds> bounds) {
    public Part asPart(long firstBlock, long lastBlock, int level, Instant now) {
        return new Part(
                id,
                table,
                schemaVersion,
                partition,
                firstBlock,
                lastBlock,
                level,
                rowCount,
                sizeBytes,
                now.toEpochMilli(),
                bounds);
    }
}
