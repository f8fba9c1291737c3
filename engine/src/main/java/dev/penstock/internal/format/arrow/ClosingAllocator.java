package dev.penstock.internal.format.arrow;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.RootAllocator;

/**
 * An Arrow allocator that frees whatever is still allocated when it is closed. Arrow's readers leak their buffers when
 * they fail on damaged data.
 */
final class ClosingAllocator extends RootAllocator {
    private final List<ArrowBuf> buffers = new ArrayList<>();

    ClosingAllocator(long limitBytes) {
        super(limitBytes);
    }

    @Override
    public ArrowBuf buffer(long sizeBytes) {
        ArrowBuf buffer = super.buffer(sizeBytes);
        if (sizeBytes > 0) {
            buffers.add(buffer);
        }
        return buffer;
    }

    void forgetFreed() {
        buffers.removeIf(buffer -> buffer.refCnt() == 0);
    }

    @Override
    public synchronized void close() {
        forgetFreed();
        buffers.forEach(buffer -> buffer.getReferenceManager().release(buffer.refCnt()));
        super.close();
    }
}
