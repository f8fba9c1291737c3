package dev.penstock.spi;

import java.util.OptionalLong;

/**
 * What statements may use together.
 *
 * @param memoryBytes beyond which they spill to disk
 * @param concurrency how many run at once
 * @param spillBytes how much they may spill. Where it is empty, half of the disk's free space
 * @param cacheBytes how much the filesystem cache keeps. Where it is empty, that follows the disk's size
 */
public record QueryLimits(long memoryBytes, int concurrency, OptionalLong spillBytes, OptionalLong cacheBytes) {
    /** Each statement holds a thread. */
    public static final int MAXIMUM_CONCURRENCY = 256;

    /** Beyond the cap, for KILL QUERY and for queries of system.processes. */
    public static final int RESERVED_SLOTS = 16;

    public QueryLimits(long memoryBytes) {
        this(memoryBytes, MAXIMUM_CONCURRENCY, OptionalLong.empty(), OptionalLong.empty());
    }

    public QueryLimits withMemoryBytes(long bytes) {
        return new QueryLimits(bytes, concurrency, spillBytes, cacheBytes);
    }

    public QueryLimits withConcurrency(int statements) {
        return new QueryLimits(memoryBytes, statements, spillBytes, cacheBytes);
    }

    public QueryLimits withSpillBytes(long bytes) {
        return new QueryLimits(memoryBytes, concurrency, OptionalLong.of(bytes), cacheBytes);
    }

    public QueryLimits withCacheBytes(long bytes) {
        return new QueryLimits(memoryBytes, concurrency, spillBytes, OptionalLong.of(bytes));
    }

    /** What streams and merges share, apart from statements. */
    public long backgroundMemoryBytes() {
        return Math.max(memoryBytes / 4, Math.min(memoryBytes, 1L << 30));
    }
}
