package dev.penstock.internal.parts.cache;

import java.nio.file.Path;

/**
 * What the filesystem cache holds, and what it has done since the node started.
 *
 * @param hits reads of a file that needed no request of their own
 * @param hitBytes the bytes that readers wanted, and that were there or on their way
 * @param requests ranges that have arrived, which had {@code fetchedBytes} together
 * @param evictions files that were deleted to make room
 */
public record CacheStatistics(
        Path directory,
        long limitBytes,
        long usedBytes,
        int files,
        long hits,
        long misses,
        long hitBytes,
        long requests,
        long fetchedBytes,
        long evictions) {}
