package dev.penstock.internal.format.text;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/**
 * Converts between epoch seconds and the local time of one zone. Local time is also a count of seconds, from 1970-01-01
 * 00:00 on the zone's clocks.
 */
public final class LocalTimeConverter {
    /**
     * A range of seconds that is more than a day away from any change of the zone's offset. The margin makes it valid
     * for epoch seconds and local seconds alike.
     */
    private record FixedOffsetRange(long from, long to, int offset) {
        boolean holds(long seconds) {
            return seconds > from && seconds < to;
        }
    }

    private final ZoneRules rules;

    /** The range that was used last. Threads may race on it, which is harmless because every range is correct. */
    private FixedOffsetRange last;

    public LocalTimeConverter(ZoneId zone) {
        rules = zone.getRules();
        last = rangeAround(0);
    }

    public long toLocalSeconds(long seconds) {
        FixedOffsetRange stretch = last;
        if (!stretch.holds(seconds)) {
            stretch = rangeAround(seconds);
            last = stretch;
        }
        return seconds + stretch.offset();
    }

    /** A local time that occurred twice, or was skipped, gives the earlier of its two possible instants. */
    public long toEpochSeconds(long shown) {
        FixedOffsetRange stretch = last;
        return stretch.holds(shown) ? shown - stretch.offset() : lookUp(shown);
    }

    private long lookUp(long shown) {
        last = rangeAround(shown);
        LocalDateTime time = LocalDateTime.ofEpochSecond(shown, 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = rules.getTransition(time);
        ZoneOffset offset = change != null && change.isGap() ? change.getOffsetAfter() : rules.getOffset(time);
        return shown - offset.getTotalSeconds();
    }

    private FixedOffsetRange rangeAround(long seconds) {
        Instant instant = Instant.ofEpochSecond(seconds);
        ZoneOffsetTransition previous = rules.previousTransition(instant.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(instant);
        return new FixedOffsetRange(
                previous == null ? Long.MIN_VALUE : previous.toEpochSecond() + GregorianDays.SECONDS,
                next == null ? Long.MAX_VALUE : next.toEpochSecond() - GregorianDays.SECONDS,
                rules.getOffset(instant).getTotalSeconds());
    }
}
