package dev.penstock.internal.exec.compute;

import java.util.concurrent.atomic.AtomicLong;

/** Counts the heap that the aggregate states of all running statements take, against one limit. */
public final class AggregateStateMemory {
    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();

    public AggregateStateMemory(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** The other half is left for the groups that there are to grow in. */
    boolean allowsNewGroups() {
        return usedBytes.get() < limitBytes / 2;
    }

    boolean allowsGrowth() {
        return usedBytes.get() < limitBytes;
    }

    /** Negative for memory that is given back. */
    void add(long bytes) {
        usedBytes.addAndGet(bytes);
    }
}
