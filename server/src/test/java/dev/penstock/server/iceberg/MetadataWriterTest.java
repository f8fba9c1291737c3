package dev.penstock.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.penstock.spi.iceberg.IcebergField;
import dev.penstock.spi.iceberg.IcebergSchema;
import dev.penstock.spi.iceberg.IcebergSnapshot;
import dev.penstock.spi.iceberg.IcebergSnapshot.PartFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;

class MetadataWriterTest {
    private static final IcebergSchema SCHEMA =
            new IcebergSchema(List.of(new IcebergField(1, "id", true, "int", List.of(), "")), 1);

    private final UUID table = UUID.randomUUID();
    private final InMemoryFileIO storage = new InMemoryFileIO();
    private final MetadataWriter writer = new MetadataWriter();
    private final List<String> written = new ArrayList<>();
    private int footersRead;

    /** Checks that a reader finds just those parts, and returns the number of new manifests. */
    private long manifestsWrittenFor(String directory, IntStream parts) throws IOException {
        List<PartFile> files = parts.mapToObj(part -> new PartFile("/" + part + ".parquet", 1, 1, () -> {
                    footersRead++;
                    return List.of();
                }))
                .toList();
        written.clear();
        footersRead = 0;
        String location = writer.write(new IcebergSnapshot(table, SCHEMA, files, directory(directory)))
                .location();
        try (CloseableIterable<FileScanTask> tasks = new BaseTable(new StaticTableOperations(location, storage), "t")
                .newScan()
                .planFiles()) {
            assertThat(tasks)
                    .map(task -> task.file().location())
                    .containsExactlyInAnyOrderElementsOf(Lists.transform(files, PartFile::location));
        }
        return written.stream().filter(name -> name.endsWith("-m0.avro")).count();
    }

    private IcebergSnapshot.MetadataDirectory directory(String name) {
        return new IcebergSnapshot.MetadataDirectory() {
            @Override
            public String location() {
                return "/" + table + "/" + name;
            }

            @Override
            public void write(String file, byte[] contents) {
                written.add(file);
                storage.addFile(location() + "/" + file, contents);
            }
        };
    }

    @Test
    void onlyWhatHasChangedIsWrittenAndRead() throws IOException {
        assertThat(manifestsWrittenFor("a", IntStream.empty())).isZero();
        assertThat(manifestsWrittenFor("a", IntStream.range(0, 250))).isEqualTo(3);

        manifestsWrittenFor("a", IntStream.range(0, 250));
        assertThat(written).isEmpty();

        assertThat(manifestsWrittenFor("a", IntStream.range(0, 251))).isEqualTo(1);
        assertThat(footersRead).isEqualTo(1);
        assertThat(manifestsWrittenFor("a", IntStream.range(1, 251))).isEqualTo(2);
        assertThat(footersRead).isZero();
    }

    @Test
    void aNewDirectoryUsesNoFileOfTheOldOne() throws IOException {
        manifestsWrittenFor("a", IntStream.range(0, 150));

        assertThat(manifestsWrittenFor("b", IntStream.range(0, 150))).isEqualTo(2);
        assertThat(footersRead).isZero();
    }
}
