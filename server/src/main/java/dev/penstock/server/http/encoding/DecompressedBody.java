package dev.penstock.server.http.encoding;

import static dev.penstock.spi.ErrorCode.CANNOT_DECOMPRESS;

import dev.penstock.PenstockException;
import dev.penstock.server.compression.CompressedBlocks;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A request's body with its compression undone. Nothing is read until it is needed. */
public final class DecompressedBody extends InputStream {
    private static final int BUFFER_BYTES = 64 << 10;

    private final InputStream body;
    private final ContentCoding coding;
    private @Nullable InputStream content;

    private DecompressedBody(InputStream body, ContentCoding coding) {
        this.body = body;
        this.coding = coding;
    }

    /** Closing the result frees a decompressor's memory. */
    public static InputStream of(InputStream body, BodyCompression compression) {
        InputStream decoded = compression
                .coding()
                .<InputStream>map(coding -> new DecompressedBody(body, coding))
                .orElse(body);
        return compression.inBlocks() ? CompressedBlocks.decompressing(decoded) : decoded;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        try {
            if (content == null) {
                content = open();
            }
            return content.read(target, offset, length);
        } catch (IOException e) {
            String reason = e instanceof EOFException ? "It ends too soon" : e.getMessage();
            throw new PenstockException(
                    CANNOT_DECOMPRESS,
                    "Cannot decompress the request's body as %s: %s. Check its Content-Encoding"
                            .formatted(coding.token(), reason),
                    e);
        }
    }

    /** Clients name their encoding even where they send no body. */
    private InputStream open() throws IOException {
        InputStream data = new BufferedInputStream(body, BUFFER_BYTES);
        data.mark(1);
        boolean empty = data.read() < 0;
        data.reset();
        return empty ? data : coding.decompressing(data);
    }

    @Override
    public void close() throws IOException {
        if (content != null) {
            content.close();
        }
    }
}
