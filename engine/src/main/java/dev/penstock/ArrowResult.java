package dev.penstock;

import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;

import com.google.common.io.ByteStreams;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.spi.ClientConnection;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.function.BiConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads a query's result as Arrow batches. The query runs on its own thread and writes into a pipe, so it pauses while
 * the caller does not read.
 */
final class ArrowResult extends ArrowStreamReader {
    private final Pipe pipe;
    private volatile @Nullable RuntimeException failure;

    private ArrowResult(Pipe pipe, BufferAllocator allocator) {
        super(pipe.source(), allocator);
        this.pipe = pipe;
    }

    /** Returns once the schema is known. */
    static ArrowReader of(BiConsumer<EmbeddedReply, ClientConnection> query, BufferAllocator allocator) {
        try {
            ArrowResult result = new ArrowResult(Pipe.open(), allocator);
            Threads.daemon("penstock-arrow-result", () -> result.run(query)).start();
            try {
                result.ensureInitialized();
            } catch (IOException e) {
                result.close();
                result.requireNoFailure();
                throw new PenstockException(
                        INCORRECT_QUERY, "The statement has run, and has no result. Use execute for it", e);
            }
            return result;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Records any failure before the pipe closes, so that the reader never mistakes a failure for the end of the
     * result.
     */
    private void run(BiConsumer<EmbeddedReply, ClientConnection> query) {
        try (Pipe.SinkChannel sink = pipe.sink()) {
            failure = new IllegalStateException("The query's thread has died");
            try {
                query.accept(
                        new EmbeddedReply("ArrowStream", Channels.newOutputStream(sink), row -> {}), new Receiver());
                failure = null;
            } catch (RuntimeException e) {
                failure = e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        try {
            if (super.loadNextBatch()) {
                return true;
            }
            ByteStreams.exhaust(Channels.newInputStream(pipe.source()));
        } catch (EOFException e) {
            requireNoFailure();
            throw e;
        }
        requireNoFailure();
        return false;
    }

    private void requireNoFailure() {
        RuntimeException known = failure;
        if (known != null) {
            throw known;
        }
    }

    private final class Receiver implements ClientConnection {
        @Override
        public boolean hasDisconnected() {
            return !pipe.source().isOpen();
        }

        @Override
        public void stopWaiting() {
            try {
                pipe.sink().close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
