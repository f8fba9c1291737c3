package dev.penstock.spi;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A block that has arrived by the native protocol.
 *
 * @param bytes the block in the format Native, which lacks what the protocol adds to it
 */
public record NativeBlock(List<Heading> columns, int rows, ByteBuffer bytes) {
    public record Heading(String name, String type) {}

    /** A block with no columns ends a run of blocks. */
    public boolean isEnd() {
        return columns.isEmpty();
    }

    public InputStream open() {
        return new ByteArrayInputStream(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    }
}
