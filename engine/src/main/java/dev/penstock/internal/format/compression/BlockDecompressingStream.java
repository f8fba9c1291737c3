package dev.penstock.internal.format.compression;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An InputStream over a compressed format that is decompressed one block at a time. */
public abstract class BlockDecompressingStream extends InputStream {
    protected final InputStream data;

    private ByteBuffer piece = ByteBuffer.allocate(0);

    protected BlockDecompressingStream(InputStream data) {
        this.data = data;
    }

    /** Null at the end. A piece may be empty, and is valid until the next call. */
    protected abstract @Nullable ByteBuffer next() throws IOException;

    @Override
    public final int read() throws IOException {
        return fill() ? Byte.toUnsignedInt(piece.get()) : -1;
    }

    @Override
    public final int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, piece.remaining());
        piece.get(target, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        while (!piece.hasRemaining()) {
            ByteBuffer next = next();
            if (next == null) {
                return false;
            }
            piece = next;
        }
        return true;
    }

    @Override
    public final void close() throws IOException {
        data.close();
    }
}
