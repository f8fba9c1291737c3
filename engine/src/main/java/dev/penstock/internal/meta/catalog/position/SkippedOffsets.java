package dev.penstock.internal.meta.catalog.position;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.List;

/**
 * The offsets that a position has passed over and never read, as after a start at the latest offset or a SEEK. A rebuild
 * leaves them out too.
 *
 * @param furthest the highest offset that the position had before any of its jumps. What lies before that may have been read
 */
public record SkippedOffsets(List<Span> spans, long furthest) {
    public static final SkippedOffsets NONE = new SkippedOffsets(List.of(), 0);

    /** Without its end. */
    public record Span(long start, long end) {}

    public SkippedOffsets afterJump(long from, long to) {
        long reached = Math.max(furthest, from);
        RangeSet<Long> skipped = ranges();
        skipped.remove(Range.atLeast(to));
        if (reached < to) {
            skipped.add(Range.closedOpen(reached, to));
        }
        return new SkippedOffsets(
                skipped.asRanges().stream()
                        .map(range -> new Span(range.lowerEndpoint(), range.upperEndpoint()))
                        .toList(),
                reached);
    }

    public RangeSet<Long> ranges() {
        return TreeRangeSet.create(spans.stream()
                .map(span -> Range.closedOpen(span.start(), span.end()))
                .toList());
    }
}
