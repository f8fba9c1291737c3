package dev.penstock.internal.exec.duckdb;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.DUPLICATE_COLUMN;

import com.google.common.io.ByteStreams;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.exec.job.DiskHeadroom;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.arrow.ArrowDecoder;
import dev.penstock.internal.format.arrow.ArrowEncoder;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;

/** The Parquet format for INSERT and SELECT. DuckDB converts between a temporary Parquet file and Arrow batches. */
public record ParquetFormat(Path directory, QueryJob job, Preparation preparation)
        implements InputFormat, OutputFormat {
    /** Changes an uploaded file in place, so that DuckDB can read the wanted columns, or all if none are given. */
    public interface Preparation {
        void apply(Path file, Optional<List<Field>> wanted, Runnable checkpoint) throws IOException;
    }

    @Override
    public String name() {
        return "Parquet";
    }

    @Override
    public String contentType() {
        return "application/octet-stream";
    }

    @Override
    public Decoder decoder(
            List<InputField> fields, Settings settings, ExpressionReader expressions, SchemaSources schemas) {
        // Where unknown columns are an error, the reader must see them.
        Optional<List<Field>> wanted = Optional.of(fields.stream()
                        .map(field -> new Field(field.name(), field.type()))
                        .toList())
                .filter(unused -> settings.get(FormatSettings.SKIP_UNKNOWN_FIELDS));
        return new ArrowDecoder(
                fields,
                settings,
                name(),
                FormatSettings.PARQUET_ALLOW_MISSING_COLUMNS,
                (input, allocator) -> open(input, allocator, wanted));
    }

    private ArrowReader open(InputStream input, BufferAllocator allocator, Optional<List<Field>> wanted)
            throws IOException {
        UploadedParquetFile file = new UploadedParquetFile(directory);
        try {
            receive(input, file.path());
            preparation.apply(file.path(), wanted, this::checkpoint);
            return file.read(allocator);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private void checkpoint() {
        job.requireNotCancelled();
        DiskHeadroom.require(directory, "send smaller files");
    }

    private void receive(InputStream input, Path file) {
        try (OutputStream output = Files.newOutputStream(file)) {
            while (ByteStreams.limit(input, 1 << 20).transferTo(output) > 0) {
                checkpoint();
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    @Override
    public Encoder encoder(List<Field> fields, Settings settings, OutputStream output, SchemaSources schemas) {
        requireDistinct(ColumnSlot.of(fields, true));
        try {
            return new Spool(fields, settings, output);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private static void requireDistinct(List<ColumnSlot> slots) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (ColumnSlot slot : slots) {
            if (!names.add(slot.name())) {
                throw new PenstockException(
                        DUPLICATE_COLUMN,
                        "Parquet cannot take the name " + SqlQuoting.name(slot.name())
                                + " twice, in any case. Give one an alias");
            }
            requireDistinct(slot.tupleElements());
        }
    }

    private PenstockException unwritable(IOException cause) {
        return new PenstockException(
                CANNOT_WRITE_TO_FILE, "Cannot use a temporary file in " + directory + ": " + cause, cause);
    }

    /**
     * An encoder is handed its blocks, while DuckDB pulls its input. So the blocks are buffered in a file until the
     * last has arrived.
     */
    private final class Spool implements Encoder {
        private final Settings settings;
        private final OutputStream output;
        private final FileChannel file;
        private final ArrowEncoder batches;

        Spool(List<Field> fields, Settings settings, OutputStream output) throws IOException {
            this.settings = settings;
            this.output = output;
            file = FileChannel.open(
                    directory.resolve(UUID.randomUUID() + ".arrows"),
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
            try {
                batches = new ArrowEncoder(
                        fields, settings, Channels.newOutputStream(file), ArrowEncoder.Purpose.PARQUET);
            } catch (RuntimeException e) {
                file.close();
                throw e;
            }
        }

        @Override
        public void write(Block block) {
            try {
                DiskHeadroom.require(directory, "use ArrowStream, which needs no file");
                batches.write(block);
            } catch (IOException e) {
                throw unwritable(e);
            }
        }

        @Override
        public void addTotals(Block row) {}

        @Override
        public void finish(Duration elapsed) throws IOException {
            batches.finish(elapsed);
            String compression = settings.get(FormatSettings.PARQUET_COMPRESSION);
            try (BufferAllocator allocator = new RootAllocator();
                    ArrowReader spooled = new ArrowStreamReader(file.position(0), allocator);
                    UploadedParquetFile parquet = new UploadedParquetFile(directory)) {
                parquet.write(spooled, allocator, compression.equals("none") ? "uncompressed" : compression, job);
                Files.copy(parquet.path(), output);
            }
        }

        @Override
        public void close() {
            try (file) {
                batches.close();
            } catch (IOException e) {
                throw unwritable(e);
            }
        }
    }
}
