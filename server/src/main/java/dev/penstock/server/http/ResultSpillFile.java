package dev.penstock.server.http;

import static dev.penstock.spi.ErrorCode.CANNOT_WRITE_TO_FILE;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.job.DiskHeadroom;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a buffered result that has outgrown memory. The file is created on first use and unlinked at once, so even a
 * crash leaves nothing behind.
 */
final class ResultSpillFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ResultSpillFile.class);
    private static final int PIECE_BYTES = 256 << 10;

    private final Path directory;
    private @Nullable FileChannel file;

    ResultSpillFile(Path directory) {
        this.directory = directory;
    }

    void append(ByteBuffer bytes) {
        try {
            DiskHeadroom.require(directory, "let the result stream with wait_end_of_query=0");
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile(directory, "result-", ".tmp"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            while (bytes.hasRemaining()) {
                file.write(bytes);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Hands over all that was appended, in pieces that are valid only during the call. */
    void replay(Consumer<ByteBuffer> receiver) {
        if (file == null) {
            return;
        }
        ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);
        try {
            file.position(0);
            while (file.read(piece.clear()) >= 0) {
                receiver.accept(piece.flip());
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            LOG.warn("Cannot close a temporary file in {}", directory, e);
        }
    }

    private PenstockException failure(IOException cause) {
        return new PenstockException(
                CANNOT_WRITE_TO_FILE,
                "Cannot hold the result in %s: %s. Free some space, or let it stream with wait_end_of_query=0"
                        .formatted(directory, cause.getMessage()),
                cause);
    }
}
