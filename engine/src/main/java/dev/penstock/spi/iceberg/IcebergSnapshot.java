package dev.penstock.spi.iceberg;

import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What an Iceberg table holds at one commit.
 *
 * @param table the same on every node
 * @param files oldest first
 */
public record IcebergSnapshot(UUID table, IcebergSchema schema, List<PartFile> files, MetadataDirectory directory) {
    /**
     * The file of a part.
     *
     * @param location a path or an S3 URI, as Iceberg's readers take it
     * @param metrics reads the file's footer
     */
    public record PartFile(String location, long rowCount, long sizeBytes, Supplier<List<ColumnMetrics>> metrics) {}

    /** What a file holds in one column. The bounds are in Iceberg's binary form of a single value. */
    @SuppressWarnings("ArrayRecordComponent") // Nothing compares these records.
    public record ColumnMetrics(
            int fieldId, long sizeBytes, long nullCount, byte @Nullable [] lowerBound, byte @Nullable [] upperBound) {}

    /**
     * A place for manifests, where the table's readers can reach them. Its files stay for at least as long as the parts of
     * every snapshot that came with it, and then the engine deletes them.
     */
    public interface MetadataDirectory {
        String location();

        void write(String name, byte[] contents);
    }
}
