package dev.penstock.server.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.MoreExecutors;
import dev.penstock.spi.iceberg.IcebergSchema;
import dev.penstock.spi.iceberg.IcebergSnapshot;
import dev.penstock.spi.iceberg.IcebergSnapshot.PartFile;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** Writes the Iceberg metadata of one table. Each version has one snapshot, which adds all the files to an empty table. */
final class MetadataWriter {
    /** Trino 434 reads no later one. */
    private static final int FORMAT_VERSION = 2;

    record MetadataFile(String location, String json) {}

    private record Contents(String directory, IcebergSchema schema, List<String> files) {}

    private record Version(Contents contents, MetadataFile file) {}

    private final Manifests manifests = new Manifests();
    private @Nullable Version last;

    /** Writes nothing if nothing has changed since the last call. */
    synchronized MetadataFile write(IcebergSnapshot snapshot) {
        Contents contents = new Contents(
                snapshot.directory().location(),
                snapshot.schema(),
                snapshot.files().stream().map(PartFile::location).toList());
        if (last == null || !last.contents().equals(contents)) {
            TableMetadata empty = emptyTable(snapshot);
            String json = TableMetadataParser.toJson(TableMetadata.buildFrom(empty)
                    .setBranchSnapshot(appendAll(snapshot, empty), SnapshotRef.MAIN_BRANCH)
                    .build());
            String name = "00000-" + UUID.randomUUID() + ".metadata.json";
            snapshot.directory().write(name, json.getBytes(UTF_8));
            last = new Version(contents, new MetadataFile(contents.directory() + "/" + name, json));
        }
        return last.file();
    }

    private static TableMetadata emptyTable(IcebergSnapshot snapshot) {
        return TableMetadata.buildFromEmpty(FORMAT_VERSION)
                .assignUUID(snapshot.table().toString())
                .setLocation(snapshot.directory().location())
                .setCurrentSchema(
                        IcebergSchemaConverter.of(snapshot.schema()),
                        snapshot.schema().lastFieldId())
                .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
                .setDefaultSortOrder(SortOrder.unsorted())
                // A reader's maintenance, such as Spark's remove_orphan_files, then refuses to delete files.
                .setProperties(Map.of(TableProperties.GC_ENABLED, "false"))
                .build();
    }

    /** The library writes a manifest list only for an update. That is applied here, and never committed. */
    private Snapshot appendAll(IcebergSnapshot snapshot, TableMetadata empty) {
        String name = "snap-" + UUID.randomUUID() + ".avro";
        InMemoryOutputFile manifestList = new InMemoryOutputFile(empty.location() + "/" + name);
        TableOperations operations = new StaticTableOperations(empty, new SingleOutput(manifestList)) {
            @Override
            public String metadataFileLocation(String fileName) {
                return manifestList.location();
            }
        };
        long sizeBytes =
                snapshot.files().stream().mapToLong(PartFile::sizeBytes).sum();
        AppendFiles append = new BaseTable(operations, empty.uuid())
                .newFastAppend()
                .scanManifestsWith(MoreExecutors.newDirectExecutorService())
                .set(SnapshotSummary.ADDED_FILE_SIZE_PROP, Long.toString(sizeBytes));
        manifests.write(snapshot, empty).forEach(append::appendManifest);
        Snapshot appended = append.apply();
        snapshot.directory().write(name, manifestList.toByteArray());
        return appended;
    }

    private record SingleOutput(OutputFile file) implements FileIO {
        @Override
        public OutputFile newOutputFile(String path) {
            return file;
        }

        @Override
        public InputFile newInputFile(String path) {
            throw new UnsupportedOperationException("An append of manifests reads no file");
        }

        @Override
        public void deleteFile(String path) {
            throw new UnsupportedOperationException("An append of manifests deletes no file");
        }
    }
}
