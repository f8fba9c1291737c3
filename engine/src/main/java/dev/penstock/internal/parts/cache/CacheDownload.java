package dev.penstock.internal.parts.cache;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import com.google.common.base.Throwables;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.spi.ByteRange;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One request, whose bytes go to their own place in a sparse file. It runs once: in the pool, or on a thread that waits for it. */
final class CacheDownload {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final long CANCEL_CHECK_MILLIS = 100;

    private final Part part;
    private final ByteRange range;
    private final RangeSource source;
    private final Path path;
    private final BiConsumer<CacheDownload, Boolean> onEnd;
    private final AtomicBoolean taken = new AtomicBoolean();
    private final CountDownLatch ended = new CountDownLatch(1);
    private @Nullable Throwable failure;

    /** How many pins need it. The cache's lock guards this. */
    private int readers;

    /** @param onEnd hears whether the bytes have arrived, before any reader does */
    CacheDownload(Part part, ByteRange range, RangeSource source, Path path, BiConsumer<CacheDownload, Boolean> onEnd) {
        this.part = part;
        this.range = range;
        this.source = source;
        this.path = path;
        this.onEnd = onEnd;
    }

    ByteRange range() {
        return range;
    }

    void addReader() {
        readers++;
    }

    /** Without readers, a download that has not begun never does. */
    void removeReader() {
        if (--readers == 0 && !taken.getAndSet(true)) {
            onEnd.accept(this, false);
        }
    }

    void runUnlessTaken() {
        if (taken.getAndSet(true)) {
            return;
        }
        // The file is never created here. One that someone has deleted would come back with holes where it had bytes.
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
            source.read(part, range, input -> copy(input, file));
        } catch (IOException e) {
            failure = unwritable(path, e);
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        try {
            onEnd.accept(this, failure == null);
        } finally {
            ended.countDown();
        }
    }

    private void copy(InputStream input, FileChannel file) throws IOException {
        byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, range.length())];
        for (long position = range.start(); position < range.end(); ) {
            int count = (int) Math.min(buffer.length, range.end() - position);
            if (input.readNBytes(buffer, 0, count) < count) {
                throw new EOFException("The answer ended before the range did");
            }
            write(ByteBuffer.wrap(buffer, 0, count), position, file);
            position += count;
        }
    }

    private void write(ByteBuffer bytes, long position, FileChannel file) {
        try {
            while (bytes.hasRemaining()) {
                file.write(bytes, position + bytes.position());
            }
        } catch (IOException e) {
            throw unwritable(path, e);
        }
    }

    /** The waiting thread takes the work if the pool has not, so a small query does not queue behind a large one. */
    void await(Runnable checkpoint) {
        checkpoint.run();
        runUnlessTaken();
        try {
            while (!ended.await(CANCEL_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                checkpoint.run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(
                    QUERY_WAS_CANCELLED, "The statement was interrupted while it waited for a part", e);
        }
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
        }
    }

    static PenstockException unwritable(Path path, IOException cause) {
        return new PenstockException(
                CANNOT_WRITE_TO_FILE, "Cannot use the filesystem cache at " + path + ": " + cause, cause);
    }
}
