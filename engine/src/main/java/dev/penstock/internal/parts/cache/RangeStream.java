package dev.penstock.internal.parts.cache;

import com.google.common.io.ByteStreams;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.spi.ByteRange;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Reads a range of a part from its source, one request at a time and past the cache. */
public final class RangeStream extends InputStream {
    private static final int REQUEST_BYTES = 4 << 20;

    private final Part part;
    private final RangeSource source;
    private final long end;
    private final ByteBuffer buffer;
    private long next;

    public RangeStream(Part part, ByteRange range, RangeSource source) {
        this.part = part;
        this.source = source;
        this.next = range.start();
        this.end = range.end();
        this.buffer = ByteBuffer.allocate((int) Math.min(REQUEST_BYTES, range.length()))
                .limit(0);
    }

    @Override
    public int read() {
        return fill() ? buffer.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        if (length > 0 && !fill()) {
            return -1;
        }
        int count = Math.min(length, buffer.remaining());
        buffer.get(bytes, offset, count);
        return count;
    }

    private boolean fill() {
        if (!buffer.hasRemaining() && next < end) {
            int count = (int) Math.min(buffer.capacity(), end - next);
            source.read(
                    part,
                    new ByteRange(next, next + count),
                    input -> ByteStreams.readFully(input, buffer.array(), 0, count));
            buffer.position(0).limit(count);
            next += count;
        }
        return buffer.hasRemaining();
    }
}
