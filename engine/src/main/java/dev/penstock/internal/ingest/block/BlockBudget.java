package dev.penstock.internal.ingest.block;

import dev.penstock.internal.base.setting.MemoryBudget;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the open blocks of all consumers against their share of the heap. When the share is used up, blocks are
 * committed earlier. None is ever refused.
 */
public final class BlockBudget {

    /** Larger ones give fewer parts, and are no faster. */
    static final long LARGEST_BLOCK_BYTES = Math.min(32L << 20, MemoryBudget.OPEN_BLOCKS.bytes() / 2);

    /** Each consumer may hold this much whatever the others do, so that all get on. */
    private static final long SMALLEST_BLOCK_BYTES = 1 << 20;

    private final AtomicLong usedBytes = new AtomicLong();

    /** More blocks than this in the views at once would take memory and save no time. */
    private final Semaphore viewPermits =
            new Semaphore(Math.max(2, Runtime.getRuntime().availableProcessors()), true);

    /** Returns whether the block must end. */
    boolean resize(long fromBytes, long toBytes) {
        long used = usedBytes.addAndGet(toBytes - fromBytes);
        return toBytes >= LARGEST_BLOCK_BYTES
                || (used >= MemoryBudget.OPEN_BLOCKS.bytes() && toBytes >= SMALLEST_BLOCK_BYTES);
    }

    void withViewPermit(Runnable work) {
        viewPermits.acquireUninterruptibly();
        try {
            work.run();
        } finally {
            viewPermits.release();
        }
    }
}
