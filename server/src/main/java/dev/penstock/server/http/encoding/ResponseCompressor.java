package dev.penstock.server.http.encoding;

import dev.penstock.server.compression.CompressedBlocks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Compresses one response, piece by piece. Each input buffer must be backed by an array, and an output buffer may be
 * empty.
 */
public final class ResponseCompressor implements AutoCloseable {
    private final BodyCompression compression;
    private final ByteArrayOutputStream ready = new ByteArrayOutputStream();
    private @Nullable OutputStream coder;

    public ResponseCompressor(BodyCompression compression) {
        this.compression = compression;
    }

    public ByteBuffer next(ByteBuffer piece) {
        return compress(piece, false);
    }

    public ByteBuffer last(ByteBuffer piece) {
        return compress(piece, true);
    }

    private ByteBuffer compress(ByteBuffer piece, boolean last) {
        ByteBuffer bytes =
                compression.inBlocks() ? CompressedBlocks.compress(piece, CompressedBlocks.Method.LZ4) : piece;
        if (compression.coding().isEmpty()) {
            return bytes;
        }
        try {
            if (coder == null) {
                coder = compression.coding().get().compressing(ready);
            }
            coder.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (last) {
            close();
        }
        ByteBuffer compressed = ByteBuffer.wrap(ready.toByteArray());
        ready.reset();
        return compressed;
    }

    /** Frees what the library holds outside the heap. */
    @Override
    public void close() {
        try (OutputStream open = coder) {
            coder = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
