package dev.penstock.server.iceberg;

import com.google.common.collect.Lists;
import dev.penstock.spi.iceberg.IcebergSnapshot;
import dev.penstock.spi.iceberg.IcebergSnapshot.ColumnMetrics;
import dev.penstock.spi.iceberg.IcebergSnapshot.PartFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.inmemory.InMemoryOutputFile;

/**
 * The manifests of one table. A full manifest serves again for as long as all its files are the table's. Old parts
 * come first and seldom change, so a snapshot mostly needs one new manifest, and reads only the footers of new parts.
 */
final class Manifests {
    static final int FILES_PER_MANIFEST = 100;

    private record FullManifest(ManifestFile manifest, List<String> locations) {}

    /** By location. */
    private final Map<String, DataFile> dataFiles = new HashMap<>();

    private final List<FullManifest> full = new ArrayList<>();

    /** Manifests that together list each file of the snapshot once. */
    List<ManifestFile> write(IcebergSnapshot snapshot, TableMetadata table) {
        Map<String, PartFile> unlisted = new LinkedHashMap<>();
        snapshot.files().forEach(file -> unlisted.put(file.location(), file));
        dataFiles.keySet().retainAll(unlisted.keySet());
        // The manifests of an earlier directory would be deleted too soon.
        full.removeIf(
                each -> !each.manifest().path().startsWith(snapshot.directory().location())
                        || !unlisted.keySet().containsAll(each.locations()));

        List<ManifestFile> manifests = new ArrayList<>();
        for (FullManifest each : full) {
            manifests.add(each.manifest());
            each.locations().forEach(unlisted::remove);
        }
        for (List<PartFile> files : Lists.partition(List.copyOf(unlisted.values()), FILES_PER_MANIFEST)) {
            ManifestFile manifest = write(files, table, snapshot.directory());
            manifests.add(manifest);
            if (files.size() == FILES_PER_MANIFEST) {
                full.add(new FullManifest(
                        manifest, files.stream().map(PartFile::location).toList()));
            }
        }
        return manifests;
    }

    private ManifestFile write(List<PartFile> files, TableMetadata table, IcebergSnapshot.MetadataDirectory directory) {
        String name = UUID.randomUUID() + "-m0.avro";
        InMemoryOutputFile output = new InMemoryOutputFile(directory.location() + "/" + name);
        // Without a snapshot's id, its entries take that of whichever snapshot lists it.
        ManifestWriter<DataFile> writer = ManifestFiles.write(table.formatVersion(), table.spec(), output, null);
        try (writer) {
            for (PartFile file : files) {
                writer.add(dataFiles.computeIfAbsent(file.location(), unused -> dataFile(file)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        directory.write(name, output.toByteArray());
        return writer.toManifestFile();
    }

    private static DataFile dataFile(PartFile file) {
        Map<Integer, Long> sizes = new HashMap<>();
        Map<Integer, Long> valueCounts = new HashMap<>();
        Map<Integer, Long> nullCounts = new HashMap<>();
        Map<Integer, ByteBuffer> lowerBounds = new HashMap<>();
        Map<Integer, ByteBuffer> upperBounds = new HashMap<>();
        for (ColumnMetrics column : file.metrics().get()) {
            sizes.put(column.fieldId(), column.sizeBytes());
            valueCounts.put(column.fieldId(), file.rowCount());
            nullCounts.put(column.fieldId(), column.nullCount());
            if (column.lowerBound() != null && column.upperBound() != null) {
                lowerBounds.put(column.fieldId(), ByteBuffer.wrap(column.lowerBound()));
                upperBounds.put(column.fieldId(), ByteBuffer.wrap(column.upperBound()));
            }
        }
        return DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath(file.location())
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(file.sizeBytes())
                .withMetrics(
                        new Metrics(file.rowCount(), sizes, valueCounts, nullCounts, null, lowerBounds, upperBounds))
                .build();
    }
}
