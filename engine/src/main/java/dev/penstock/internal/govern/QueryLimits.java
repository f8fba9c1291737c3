package dev.penstock.internal.govern;

/**
 * What statements may use together.
 *
 * @param memoryBytes beyond which they spill to disk
 * @param concurrency how many run at once
 */
public record QueryLimits(long memoryBytes, int concurrency) {
    /** Each statement holds a thread. */
    public static final int MAXIMUM_CONCURRENCY = 256;

    /** Beyond the cap, for KILL QUERY and for queries of system.processes. */
    public static final int SPARE_PLACES = 16;

    public QueryLimits(long memoryBytes) {
        this(memoryBytes, MAXIMUM_CONCURRENCY);
    }

    /** What streams and merges share, apart from statements. */
    public long backgroundMemoryBytes() {
        return Math.max(memoryBytes / 4, Math.min(memoryBytes, 1L << 30));
    }
}
