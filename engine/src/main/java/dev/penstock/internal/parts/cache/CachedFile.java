package dev.penstock.internal.parts.cache;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.PartId;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What the cache knows of one sparse file. The cache's lock guards all of it. */
final class CachedFile {
    private static final long BLOCK_BYTES = 4096;

    final PartId id;
    final Path path;

    /** The bytes that are in the file, and those of its downloads. */
    final RangeSet<Long> claimed = TreeRangeSet.create();

    /** Those that have not ended. */
    final List<CacheDownload> downloads = new ArrayList<>();

    /** One for each reader and each download. */
    int pins;

    long usedBytes;
    Instant released = Instant.EPOCH;

    CachedFile(PartId id, Path path) {
        this.id = id;
        this.path = path;
    }

    /** The most that a range can take of the disk. */
    static long blocksOf(ByteRange range) {
        return (range.end() + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES - range.start() / BLOCK_BYTES * BLOCK_BYTES;
    }

    long claimedBytesIn(ByteRange range) {
        Range<Long> wanted = RangeRequests.asRange(range);
        return claimed.encloses(wanted)
                ? range.length()
                : claimed.subRangeSet(wanted).asRanges().stream()
                        .mapToLong(each -> each.upperEndpoint() - each.lowerEndpoint())
                        .sum();
    }
}
