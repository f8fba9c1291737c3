package dev.penstock.internal.table.merge;

import dev.penstock.internal.meta.catalog.Part;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Chooses which neighbouring parts are worth merging now. */
final class MergeSelector {
    private static final int MAXIMUM_PARTS = 64;

    /** What a part costs however small it is, so that tiny parts count as equals. */
    private static final long FIXED_COST_BYTES = 256 << 10;

    /** The result must be this many times its largest input, which bounds how often a row is rewritten. */
    private static final double GROWTH = 5;

    private static final double GROWTH_WHEN_QUIET = 1.9;
    private static final Duration QUIET_AFTER = Duration.ofMinutes(5);

    /** A whole partition that has got no new part for so long is most likely being queried, and no longer loaded. */
    private static final Duration IDLE_AFTER = Duration.ofSeconds(15);

    /** A large merge waits in proportion to its size, since more neighbours would share its cost. */
    private static final long PATIENCE_BYTES_PER_SECOND = 1 << 20;

    private static final int CROWDED_PARTS = 100;

    private MergeSelector() {}

    /** Whether the parts of a partition will not be worth merging, however long they wait. */
    static boolean isSettled(List<Part> parts, long maximumBytes, Instant now) {
        return parts.size() < 2
                || (parts.stream().allMatch(part -> now.toEpochMilli() - part.createdMillis() >= QUIET_AFTER.toMillis())
                        && select(parts, part -> true, maximumBytes, now).isEmpty());
    }

    /** The range that removes parts most cheaply. The parts are those of one partition, oldest first. */
    static Optional<List<Part>> select(List<Part> parts, Predicate<Part> isFree, long maximumBytes, Instant now) {
        boolean idle = isIdle(parts, now);
        List<Part> best = null;
        double lowestCost = Double.MAX_VALUE;
        for (int first = 0; first < parts.size(); first++) {
            long total = 0;
            long largest = 0;
            long newestMillis = 0;
            for (int last = first;
                    last < Math.min(parts.size(), first + MAXIMUM_PARTS) && isFree.test(parts.get(last));
                    last++) {
                long size = parts.get(last).sizeBytes() + FIXED_COST_BYTES;
                int count = last - first + 1;
                total += size;
                largest = Math.max(largest, size);
                newestMillis = Math.max(newestMillis, parts.get(last).createdMillis());
                Duration age = Duration.ofMillis(Math.abs(now.toEpochMilli() - newestMillis));
                boolean quiet = age.compareTo(QUIET_AFTER) >= 0;
                boolean ripe = quiet
                        || parts.size() > CROWDED_PARTS
                        || age.toSeconds() >= (total - count * FIXED_COST_BYTES) / PATIENCE_BYTES_PER_SECOND;
                double cost = (double) total / (count - 1);
                if (ripe
                        && total <= maximumBytes
                        && total >= largest * (quiet || idle ? GROWTH_WHEN_QUIET : GROWTH)
                        && cost < lowestCost) {
                    best = parts.subList(first, last + 1);
                    lowestCost = cost;
                }
            }
        }
        return Optional.ofNullable(best);
    }

    private static boolean isIdle(List<Part> parts, Instant now) {
        long patienceSeconds = parts.stream().mapToLong(Part::sizeBytes).sum() / PATIENCE_BYTES_PER_SECOND;
        Instant since = now.minusSeconds(Math.max(IDLE_AFTER.toSeconds(), patienceSeconds));
        return parts.stream().allMatch(part -> part.createdMillis() <= since.toEpochMilli());
    }
}
