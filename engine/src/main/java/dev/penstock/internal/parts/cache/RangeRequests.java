package dev.penstock.internal.parts.cache;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.penstock.spi.ByteRange;
import java.util.ArrayList;
import java.util.List;

/** Turns the ranges that a reader wants into few requests, which can run in parallel. */
final class RangeRequests {
    static final long LONGEST_REQUEST_BYTES = 8L << 20;

    /** A smaller gap takes no block of the disk for itself. */
    private static final long FREE_GAP_BYTES = 4096;

    /** A wider gap takes longer to fetch than another request does. */
    private static final long WIDEST_GAP_BYTES = 1L << 20;

    private RangeRequests() {}

    /** They cover what is wanted and not yet claimed, and overlap neither each other nor what is claimed. */
    static List<ByteRange> plan(List<ByteRange> wanted, RangeSet<Long> claimed) {
        if (wanted.stream().allMatch(range -> claimed.encloses(asRange(range)))) {
            return List.of();
        }
        RangeSet<Long> missing = TreeRangeSet.create();
        wanted.forEach(range -> missing.add(asRange(range)));
        missing.removeAll(claimed);
        missing.addAll(smallGaps(missing));
        missing.removeAll(claimed);
        List<ByteRange> requests = new ArrayList<>();
        for (Range<Long> range : missing.asRanges()) {
            for (long start = range.lowerEndpoint(); start < range.upperEndpoint(); start += LONGEST_REQUEST_BYTES) {
                requests.add(new ByteRange(start, Math.min(range.upperEndpoint(), start + LONGEST_REQUEST_BYTES)));
            }
        }
        return requests;
    }

    /** No gap is much wider than its two neighbours together, so a read fetches at most about three times its bytes. */
    private static List<Range<Long>> smallGaps(RangeSet<Long> missing) {
        List<Range<Long>> ranges = List.copyOf(missing.asRanges());
        List<Range<Long>> gaps = new ArrayList<>();
        for (int i = 1; i < ranges.size(); i++) {
            Range<Long> gap = ranges.get(i - 1).gap(ranges.get(i));
            long neighbours = length(ranges.get(i - 1)) + length(ranges.get(i));
            if (length(gap) <= Math.max(FREE_GAP_BYTES, Math.min(WIDEST_GAP_BYTES, neighbours))) {
                gaps.add(gap);
            }
        }
        return gaps;
    }

    private static long length(Range<Long> range) {
        return range.upperEndpoint() - range.lowerEndpoint();
    }

    static Range<Long> asRange(ByteRange range) {
        return Range.closedOpen(range.start(), range.end());
    }
}
