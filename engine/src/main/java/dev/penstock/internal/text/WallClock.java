package dev.penstock.internal.text;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Converts between seconds since 1970 and what the clocks of one zone show, counted the same way. */
public final class WallClock {
    /** Seconds, on either scale, that lie more than a day from any change of the clocks. */
    private record Stretch(long from, long to, int offset) {
        boolean holds(long seconds) {
            return seconds > from && seconds < to;
        }
    }

    private final ZoneRules rules;

    /** Threads may race here: any stretch is true, whoever stored it. */
    private Stretch last;

    public WallClock(ZoneId zone) {
        rules = zone.getRules();
        last = stretchAround(0);
    }

    public long shownAt(long seconds) {
        Stretch stretch = last;
        if (!stretch.holds(seconds)) {
            stretch = stretchAround(seconds);
            last = stretch;
        }
        return seconds + stretch.offset();
    }

    /** A time that the clocks showed twice, or skipped, takes the earlier of its two readings. */
    public long secondsWhenShowing(long shown) {
        Stretch stretch = last;
        return stretch.holds(shown) ? shown - stretch.offset() : lookUp(shown);
    }

    private long lookUp(long shown) {
        last = stretchAround(shown);
        LocalDateTime time = LocalDateTime.ofEpochSecond(shown, 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = rules.getTransition(time);
        ZoneOffset offset = change != null && change.isGap() ? change.getOffsetAfter() : rules.getOffset(time);
        return shown - offset.getTotalSeconds();
    }

    private Stretch stretchAround(long seconds) {
        Instant instant = Instant.ofEpochSecond(seconds);
        ZoneOffsetTransition previous = rules.previousTransition(instant.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(instant);
        return new Stretch(
                previous == null ? Long.MIN_VALUE : previous.toEpochSecond() + Days.SECONDS,
                next == null ? Long.MAX_VALUE : next.toEpochSecond() - Days.SECONDS,
                rules.getOffset(instant).getTotalSeconds());
    }
}
