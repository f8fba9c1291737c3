package dev.penstock.internal.parts.replica;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** A Parquet file that is written, and becomes a part if a commit gives it block numbers. */
public record NewPart(
        PartId id,
        int schemaVersion,
        Part.Partition partition,
        long rowCount,
        FileChecksum contents,
        List<Part.Bounds> bounds) {
    public UUID table() {
        return id.table();
    }

    public Part asPart(long firstBlock, long lastBlock, int level, Instant now) {
        return new Part(
                id.part(),
                id.table(),
                schemaVersion,
                partition,
                firstBlock,
                lastBlock,
                level,
                rowCount,
                contents,
                now.toEpochMilli(),
                bounds,
                List.of(),
                null);
    }
}
