package dev.penstock.internal.table.file;

import com.google.common.io.ByteStreams;
import com.google.common.io.Closer;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.exec.job.DiskHeadroom;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.compression.Compression;
import dev.penstock.internal.format.input.RandomAccessSource;
import dev.penstock.internal.parts.parquet.ParquetSlices;
import dev.penstock.spi.ErrorCode;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Function;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** The bytes of one file, decompressed. Reading them fails with a PenstockException once the statement is cancelled. */
final class FileContent implements Closeable {

    private static final int BUFFER_BYTES = 64 << 10;

    private final FileStore.OpenFile file;
    private final Compression compression;
    private final QueryJob job;
    private final Closer resources = Closer.create();
    private @Nullable InputStream stream;

    FileContent(FileStore.OpenFile file, Compression compression, QueryJob job) {
        this.file = file;
        this.compression = compression;
        this.job = job;
        resources.register(file.resources());
    }

    FileStore.OpenFile file() {
        return file;
    }

    boolean isEmpty() throws IOException {
        if (file.sizeBytes().equals(OptionalLong.of(0))) {
            return true;
        }
        return !hasRanges() && isEmpty(stream());
    }

    private static boolean isEmpty(InputStream data) throws IOException {
        data.mark(1);
        boolean isEmpty = data.read() < 0;
        data.reset();
        return isEmpty;
    }

    private boolean hasRanges() {
        return compression == Compression.NONE && file.ranges().isPresent();
    }

    InputStream stream() throws IOException {
        if (stream == null) {
            InputStream stored = resources.register(
                    new BufferedInputStream(checked(file.stream().get(), FileContent::unreadable), BUFFER_BYTES));
            try {
                stream = compression == Compression.NONE || isEmpty(stored)
                        ? stored
                        : resources.register(new BufferedInputStream(
                                checked(compression.decompressing(stored), this::undecodable), BUFFER_BYTES));
            } catch (IOException e) {
                throw undecodable(e);
            }
        }
        return stream;
    }

    /** A file whose pieces cannot be fetched is first copied to the directory. */
    ParquetSlices parquet(Path temporaryDirectory) throws IOException {
        RandomAccessSource ranges;
        long sizeBytes;
        if (hasRanges()) {
            ranges = (offset, length) ->
                    checked(file.ranges().orElseThrow().read(offset, length), FileContent::unreadable);
            sizeBytes = file.sizeBytes().orElseThrow();
        } else {
            FileChannel copy = resources.register(FileChannel.open(
                    temporaryDirectory.resolve(UUID.randomUUID() + ".parquet"),
                    StandardOpenOption.CREATE_NEW,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE));
            while (ByteStreams.limit(stream(), 1 << 20).transferTo(Channels.newOutputStream(copy)) > 0) {
                DiskHeadroom.require(temporaryDirectory, "read smaller files");
            }
            ranges = RandomAccessSource.of(copy);
            sizeBytes = copy.size();
        }
        return new ParquetSlices(ranges, sizeBytes);
    }

    /** Its failures are unchecked, so that no decoder takes them for damage of its own kind. */
    private InputStream checked(InputStream data, Function<IOException, PenstockException> failures) {
        return new ProxyInputStream(data) {
            @Override
            protected void beforeRead(int length) {
                job.requireNotCancelled();
            }

            @Override
            protected void handleIOException(IOException e) {
                throw failures.apply(e);
            }
        };
    }

    private static PenstockException unreadable(IOException cause) {
        return new PenstockException(ErrorCode.CANNOT_READ_ALL_DATA, "Cannot read the file: " + cause, cause);
    }

    private PenstockException undecodable(IOException cause) {
        return new DataException(
                ErrorCode.CANNOT_DECOMPRESS,
                "Cannot decompress it as %s: %s"
                        .formatted(
                                compression, cause instanceof EOFException ? "It ends too soon" : cause.getMessage()));
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
