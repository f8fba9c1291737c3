package dev.penstock.internal.format.text;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Converts between epoch seconds and the local time of one zone. Local time is also a count of seconds, from 1970-01-01
 * 00:00 on the zone's clocks. From 1900 to 2299 it reads a table of the zone's changes of offset, and makes no object.
 */
public final class LocalTimeConverter {
    private static final long TABLE_START = GregorianDays.of(1900, 1, 1) * GregorianDays.SECONDS;
    private static final long TABLE_END = GregorianDays.of(2300, 1, 1) * GregorianDays.SECONDS;

    /** A bucket spans 48 days, so few have a change. */
    private static final int BUCKET_BITS = 22;

    private static final Map<ZoneId, LocalTimeConverter> OF_REGIONS = new ConcurrentHashMap<>();

    private final ZoneRules rules;
    private final boolean isFixed;

    /** The epoch seconds at which the offset changes, in order. The last is never reached. */
    private final long[] changes;

    /** The offset before each change. */
    private final int[] offsets;

    /** For each bucket of seconds, the index of the first change that is not before it. */
    private final int[] firstChanges;

    private LocalTimeConverter(ZoneRules rules) {
        this.rules = rules;
        isFixed = rules.isFixedOffset();
        changes = LongStream.concat(
                        Stream.iterate(
                                        rules.nextTransition(Instant.ofEpochSecond(TABLE_START)),
                                        change -> change != null && change.toEpochSecond() < TABLE_END,
                                        change -> rules.nextTransition(change.getInstant()))
                                .mapToLong(ZoneOffsetTransition::toEpochSecond),
                        LongStream.of(2 * TABLE_END))
                .toArray();
        offsets = Arrays.stream(changes)
                .mapToInt(change -> rules.getOffset(Instant.ofEpochSecond(Math.min(change, TABLE_END) - 1))
                        .getTotalSeconds())
                .toArray();
        firstChanges = new int[isFixed ? 0 : bucket(TABLE_END) + 1];
        for (int bucket = 0, change = 0; bucket < firstChanges.length; bucket++) {
            while (bucket(changes[change]) < bucket) {
                change++;
            }
            firstChanges[bucket] = change;
        }
    }

    public static LocalTimeConverter of(ZoneId zone) {
        return zone.getRules().isFixedOffset()
                ? new LocalTimeConverter(zone.getRules())
                : OF_REGIONS.computeIfAbsent(zone, region -> new LocalTimeConverter(region.getRules()));
    }

    public long toLocalSeconds(long seconds) {
        if (isFixed) {
            return seconds + offsets[0];
        }
        return seconds
                + (isInTable(seconds)
                        ? offsets[nextChange(seconds)]
                        : rules.getOffset(Instant.ofEpochSecond(seconds)).getTotalSeconds());
    }

    /** A local time that occurred twice, or was skipped, gives the earlier of its two possible instants. */
    public long toEpochSeconds(long shown) {
        if (isFixed) {
            return shown - offsets[0];
        }
        if (!isInTable(shown)) {
            LocalDateTime time = LocalDateTime.ofEpochSecond(shown, 0, ZoneOffset.UTC);
            ZoneOffsetTransition change = rules.getTransition(time);
            return shown
                    - (change != null && change.isGap() ? change.getOffsetAfter() : rules.getOffset(time))
                            .getTotalSeconds();
        }
        int change = firstChanges[bucket(shown - GregorianDays.SECONDS)];
        while (shown >= changes[change] + offsets[change]) {
            change++;
        }
        return shown - offsets[change];
    }

    /** The first instant of a local day. Where the clocks skipped midnight, that is when they were changed. */
    public long startOfDay(long day) {
        long midnight = day * GregorianDays.SECONDS;
        long earlier = toEpochSeconds(midnight);
        long skipped = midnight - toLocalSeconds(earlier);
        return skipped == 0 ? earlier : lastChange(earlier + skipped);
    }

    /** When the offset last changed, up to and with the given second, or {@link Long#MIN_VALUE} if it never did. */
    public long lastChange(long seconds) {
        if (isFixed) {
            return Long.MIN_VALUE;
        }
        int next = isInTable(seconds) ? nextChange(seconds) : 0;
        if (next > 0) {
            return changes[next - 1];
        }
        ZoneOffsetTransition change = rules.previousTransition(Instant.ofEpochSecond(seconds + 1));
        return change == null ? Long.MIN_VALUE : change.toEpochSecond();
    }

    private int nextChange(long seconds) {
        int change = firstChanges[bucket(seconds)];
        while (seconds >= changes[change]) {
            change++;
        }
        return change;
    }

    /** An offset is less than a day, so the margin makes this hold for epoch seconds and local seconds alike. */
    private static boolean isInTable(long seconds) {
        return seconds > TABLE_START + GregorianDays.SECONDS && seconds < TABLE_END - GregorianDays.SECONDS;
    }

    private static int bucket(long seconds) {
        return (int) ((seconds - TABLE_START) >> BUCKET_BITS);
    }
}
