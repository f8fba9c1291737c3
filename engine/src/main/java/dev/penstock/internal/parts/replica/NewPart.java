package dev.penstock.internal.parts.replica;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.s3.UploadTarget;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A Parquet file that is written, and becomes a part if a commit gives it block numbers.
 *
 * @param target empty if the file stays on the local disk
 */
public record NewPart(
        PartId id,
        int schemaVersion,
        Part.Partition partition,
        long rowCount,
        FileChecksum contents,
        List<Part.Bounds> bounds,
        Optional<UploadTarget> target) {
    /** A file with the rows of a part. */
    public static NewPart copyOf(Part part, PartId id, FileChecksum contents) {
        return new NewPart(
                id, part.schemaVersion(), part.partition(), part.rowCount(), contents, part.bounds(), Optional.empty());
    }

    public NewPart withTarget(Optional<UploadTarget> other) {
        return new NewPart(id, schemaVersion, partition, rowCount, contents, bounds, other);
    }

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
