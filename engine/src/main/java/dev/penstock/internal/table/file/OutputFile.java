package dev.penstock.internal.table.file;

import com.google.common.io.ByteStreams;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.exec.job.DiskHeadroom;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.compression.Compression;
import dev.penstock.internal.table.query.QueryContext;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** One file of an INSERT. It is encoded into a temporary file, so its place is not touched until it is whole. */
final class OutputFile implements Closeable {

    private static final int COMPRESSION_LEVEL = 3;

    /** What the files of one INSERT share. */
    record Factory(FileStore store, OutputFileFormat encoding, FileFormats formats, QueryContext context) {}

    private final Factory factory;
    private final FileStore.Entry file;
    private final FileStore.WriteMode mode;
    private final Path encoded;
    private final Path compressed;

    /** A compressor holds megabytes, so the files of partitions, which are all open at once, are compressed at the end. */
    private final boolean compressesLater;

    private final OutputStream output;
    private final Encoder encoder;

    OutputFile(Factory factory, Optional<String> partition, List<Field> fields) throws IOException {
        this.factory = factory;
        OutputFileFormat encoding = factory.encoding();
        QueryContext context = factory.context();
        file = factory.store().target(partition);
        mode = factory.store().writeMode(file, encoding);
        encoded = factory.formats().temporaryDirectory().resolve(UUID.randomUUID() + ".rows");
        compressed = encoded.resolveSibling(UUID.randomUUID() + ".compressed");
        compressesLater = partition.isPresent() && encoding.compression() != Compression.NONE;
        output = compressesLater ? Files.newOutputStream(encoded) : compressing(compressed);
        try {
            OutputFormat format = mode == FileStore.WriteMode.APPEND
                    ? factory.formats().output(encoding.rowFormat(), context.job())
                    : encoding.format();
            encoder = format.encoder(fields, context.settings(), output, context.schemas());
        } catch (RuntimeException e) {
            discard();
            throw e;
        }
    }

    private OutputStream compressing(Path path) throws IOException {
        return factory.encoding()
                .compression()
                .compressing(new BufferedOutputStream(Files.newOutputStream(path)), COMPRESSION_LEVEL);
    }

    void write(Block rows) throws IOException {
        requireRoom();
        encoder.write(rows);
    }

    private void requireRoom() {
        factory.context().job().requireNotCancelled();
        DiskHeadroom.require(factory.formats().temporaryDirectory(), "write fewer rows at once");
    }

    void finish() throws IOException {
        encoder.finish(factory.context().job().elapsed());
        output.close();
        if (compressesLater) {
            try (InputStream rows = Files.newInputStream(encoded);
                    OutputStream target = compressing(compressed)) {
                while (ByteStreams.limit(rows, 1 << 20).transferTo(target) > 0) {
                    requireRoom();
                }
            }
            Files.delete(encoded);
        }
    }

    void publish() throws IOException {
        factory.store().publish(file, mode, factory.encoding(), compressed);
    }

    private void discard() throws IOException {
        try (output) {
            Files.deleteIfExists(encoded);
            Files.deleteIfExists(compressed);
        }
    }

    @Override
    public void close() throws IOException {
        try (encoder) {
            discard();
        }
    }
}
