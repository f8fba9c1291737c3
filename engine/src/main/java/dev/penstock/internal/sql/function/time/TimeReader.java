package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.sql.function.time.Ticks.DAY_SECONDS;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.LocalTimeConverter;
import java.time.ZoneId;

/** Reads the values of one date or time type in a zone. A date stands for its midnight. Counts round down, also before 1970. */
final class TimeReader {
    static final long FIRST_SECOND = Ticks.FIRST_DAY * DAY_SECONDS;
    static final long LAST_SECOND = (Ticks.LAST_DAY + 1) * DAY_SECONDS - 1;

    private final LocalTimeConverter clock;
    private final boolean isDate;
    private final int scale;
    private final boolean cutsFraction;

    /** @param cutsFraction whether a time loses its fraction, toward 1970, before it is read */
    TimeReader(Type type, ZoneId zone, boolean cutsFraction) {
        clock = LocalTimeConverter.of(zone);
        isDate = type.isDate();
        scale = type instanceof ZonedType zoned ? zoned.scale() : 0;
        this.cutsFraction = cutsFraction;
    }

    LocalTimeConverter clock() {
        return clock;
    }

    long seconds(long value) {
        if (isDate) {
            return clock.toEpochSeconds(value * DAY_SECONDS);
        }
        if (scale == 0) {
            return value;
        }
        // The usual divisor is spelled out, because the compiler turns a division by a constant into a multiplication.
        long whole = scale == 3 ? value / 1000 : value / Ticks.perSecond(scale);
        return value >= 0 || cutsFraction ? whole : Math.floorDiv(value, Ticks.perSecond(scale));
    }

    /** The nanoseconds past the second. */
    long nanoseconds(long value) {
        return scale == 0 || cutsFraction
                ? 0
                : Math.floorMod(value, Ticks.perSecond(scale)) * Ticks.perSecond(9 - scale);
    }

    /** The ticks of any scale since 1970. */
    long ticks(long value, int wanted) {
        if (isDate || cutsFraction) {
            return Ticks.checkedSum(0, seconds(value), Ticks.perSecond(wanted));
        }
        return wanted < scale
                ? Math.floorDiv(value, Ticks.perSecond(scale - wanted))
                : Ticks.checkedSum(0, value, Ticks.perSecond(wanted - scale));
    }

    /** What calendars and clocks show, in seconds since 1970, within the years 0 to 9999. */
    long localSeconds(long value) {
        return isDate
                ? value * DAY_SECONDS
                : Ticks.clamped(clock.toLocalSeconds(seconds(value)), FIRST_SECOND, LAST_SECOND);
    }

    /** Days since 1970, by the calendar of the zone. */
    long day(long value) {
        return isDate ? value : Math.floorDiv(localSeconds(value), DAY_SECONDS);
    }

    long secondOfDay(long value) {
        return Math.floorMod(localSeconds(value), DAY_SECONDS);
    }

    /** Whether a value lies after one that another reader reads. */
    boolean isAfter(long value, TimeReader other, long otherValue) {
        int order = Long.compare(seconds(value), other.seconds(otherValue));
        return order == 0 ? nanoseconds(value) > other.nanoseconds(otherValue) : order > 0;
    }
}
