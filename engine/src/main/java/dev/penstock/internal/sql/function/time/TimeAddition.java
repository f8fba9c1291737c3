package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.sql.function.time.Ticks.DAY_SECONDS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.Type;
import java.time.LocalDate;
import java.util.function.LongBinaryOperator;

/**
 * Adds a count of one unit to a date or a time. Days and longer units keep what clocks show, while shorter ones count real time.
 *
 * @param type the type of the sum
 * @param function takes the value as its column holds it, and the count
 */
record TimeAddition(Type type, LongBinaryOperator function) {
    /** Adding more than this leaves the years of four digits, wherever it starts. */
    private static final long MOST_MONTHS = 120_000;

    private static final String TOO_LONG = "At most 10,000 years can be added to a date or a time";

    /** Months take a Date or a DateTime to this day at most, and it wraps around from there. */
    private static final long END_OF_2299 = LocalDate.of(2299, 12, 31).toEpochDay();

    static TimeAddition of(ZonedTerm start, IntervalType unit) {
        if (TimeUnits.isWithinDay(unit)) {
            return ofTime(start, unit);
        }
        return unit.countsMonths() ? ofMonths(start, unit) : ofDays(start, TimeUnits.length(unit));
    }

    private static TimeAddition ofTime(ZonedTerm start, IntervalType unit) {
        if (start.type().isDate() && TimeUnits.scale(unit) > 0) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT, "Cannot add an " + unit + " to a date. Convert it with toDateTime64");
        }
        int scale = Math.max(start.type() == DATE32 ? 3 : start.scale(), TimeUnits.scale(unit));
        long each = TimeUnits.length(unit) * Ticks.perSecond(scale - TimeUnits.scale(unit));
        TimeReader reader = start.reader();
        return scale == 0 && !start.isExtended()
                ? new TimeAddition(
                        start.dateTime(), (value, count) -> Ticks.toDateTime(reader.seconds(value) + count * each))
                : new TimeAddition(
                        start.dateTime64(scale),
                        (value, count) ->
                                Ticks.toDateTime64(scale, Ticks.checkedSum(reader.ticks(value, scale), count, each)));
    }

    private static TimeAddition ofDays(ZonedTerm start, long daysEach) {
        if (start.type() == DATE) {
            return new TimeAddition(DATE, (day, count) -> Ticks.toDate(DATE, day + count * daysEach));
        }
        long most = (Ticks.LAST_DAY - Ticks.FIRST_DAY) / daysEach;
        if (start.type().isDateTime() && start.isUtc()) {
            TimeAddition seconds = ofTime(start, IntervalType.SECOND);
            return new TimeAddition(
                    seconds.type(),
                    (value, count) -> seconds.function()
                            .applyAsLong(value, Ticks.within(count, most, TOO_LONG) * daysEach * DAY_SECONDS));
        }
        return keepingClock(
                start, Long.MIN_VALUE, (day, count) -> day + Ticks.within(count, most, TOO_LONG) * daysEach);
    }

    private static TimeAddition ofMonths(ZonedTerm start, IntervalType unit) {
        long monthsEach = TimeUnits.length(unit);
        long most = MOST_MONTHS / monthsEach;
        long lastDay = start.isExtended() ? Long.MAX_VALUE : END_OF_2299;
        return keepingClock(start, start.isExtended() ? Long.MIN_VALUE : 0, (day, count) -> {
            LocalDate date = LocalDate.ofEpochDay(day);
            long months = Ticks.within(count, most, TOO_LONG) * monthsEach;
            if (unit == IntervalType.YEAR) {
                // Years stop at four digits, and keep the month and the day there.
                months = Ticks.clamped(months, -12L * date.getYear(), 12L * (9999 - date.getYear()));
            }
            return Math.min(date.plusMonths(months).toEpochDay(), lastDay);
        });
    }

    /**
     * Moves a value to another day, at the same time of day.
     *
     * @param least the least result, in days for a date and in seconds for a time
     * @param move takes the local day and the count
     */
    private static TimeAddition keepingClock(ZonedTerm start, long least, LongBinaryOperator move) {
        Type type = start.type();
        if (type.isDate()) {
            return new TimeAddition(
                    type, (day, count) -> Ticks.toDate(type, Math.max(move.applyAsLong(day, count), least)));
        }
        TimeReader reader = start.reader();
        int scale = start.scale();
        boolean isExtended = start.isExtended();
        return new TimeAddition(isExtended ? start.dateTime64(scale) : start.dateTime(), (value, count) -> {
            long shown = reader.localSeconds(value);
            long day = move.applyAsLong(Math.floorDiv(shown, DAY_SECONDS), count);
            long seconds = Math.max(
                    reader.clock().toEpochSeconds(day * DAY_SECONDS + Math.floorMod(shown, DAY_SECONDS)), least);
            long perSecond = Ticks.perSecond(scale);
            return isExtended
                    ? Ticks.toDateTime64(scale, Ticks.checkedSum(Math.floorMod(value, perSecond), seconds, perSecond))
                    : Ticks.toDateTime(seconds);
        });
    }
}
