package dev.penstock.internal.sql.function.time;

import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.LocalTimeConverter;
import dev.penstock.internal.sql.plan.Term;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** Finds the start of the period that contains a time. Each unit counts its periods from the same origin as in ClickHouse. */
final class PeriodStarts {
    private static final long FIRST_MONDAY = 4;

    private PeriodStarts() {}

    /** In days since 1970, for a period of days or longer. */
    static long startDay(long day, IntervalType unit, long count) {
        long length = count * TimeUnits.length(unit);
        if (!unit.countsMonths()) {
            return multiple(day, length, unit == IntervalType.WEEK ? FIRST_MONDAY : 0);
        }
        int month = (int) Math.max(0, multiple(months(day), length, unit == IntervalType.YEAR ? 0 : 1900 * 12));
        return LocalDate.of(month / 12, month % 12 + 1, 1).toEpochDay();
    }

    /** Months since the start of the year 0. */
    static long months(long day) {
        return LocalDate.ofEpochDay(day).getLong(ChronoField.PROLEPTIC_MONTH);
    }

    static long startOfWeek(long day, boolean onMonday) {
        return multiple(day, 7, onMonday ? FIRST_MONDAY : FIRST_MONDAY - 1);
    }

    /**
     * The start of a period of seconds, minutes, hours or days.
     *
     * @param fit makes a value of the result's type from seconds since 1970
     */
    static Term startSecond(ZonedTerm given, IntervalType unit, long count, Type result, LongUnaryOperator fit) {
        ZonedTerm moment = given.inWholeSeconds();
        if (unit == IntervalType.DAY) {
            LongUnaryOperator midnight = midnight(moment).andThen(fit);
            return moment.mapDay(result, day -> midnight.applyAsLong(startDay(day, unit, count)));
        }
        TimeReader reader = moment.reader();
        long length = count * TimeUnits.length(unit);
        boolean followsClock = unit == IntervalType.HOUR && count > 1;
        boolean countsFrom1970 = followsClock
                ? moment.isUtc() && Ticks.DAY_SECONDS % length == 0
                : (unit != IntervalType.HOUR && 60 % length * (length % 60) == 0) || hasWholeHours(moment.zone());
        LongUnaryOperator start = countsFrom1970
                ? second -> multiple(second, length, 0)
                : second -> startWithinDay(second, reader.clock(), length, followsClock);
        return moment.map(result, value -> fit.applyAsLong(start.applyAsLong(reader.seconds(value))));
    }

    /** Whether the zone has been a whole number of hours from UTC ever since 1970. */
    static boolean hasWholeHours(ZoneId zone) {
        ZoneRules rules = zone.getRules();
        return Stream.concat(
                        Stream.of(rules.getOffset(Instant.EPOCH)),
                        rules.getTransitions().stream()
                                .filter(change -> change.toEpochSecond() > 0)
                                .map(ZoneOffsetTransition::getOffsetAfter))
                .allMatch(offset -> offset.getTotalSeconds() % 3600 == 0);
    }

    /** A DateTime cannot lie before 1970, so ClickHouse gives it the first midnight since then. */
    private static LongUnaryOperator midnight(ZonedTerm moment) {
        if (moment.isUtc()) {
            return day -> Ticks.checkedSum(0, day, Ticks.DAY_SECONDS);
        }
        LocalTimeConverter clock = moment.reader().clock();
        long firstSince1970 = clock.toLocalSeconds(0) > 0 ? 1 : 0;
        long first = moment.isExtended() ? Ticks.FIRST_DAY : firstSince1970;
        return day -> clock.toEpochSeconds(Ticks.clamped(day, first, Ticks.LAST_DAY) * Ticks.DAY_SECONDS);
    }

    private static long multiple(long number, long length, long origin) {
        return number - Math.floorMod(number - origin, length);
    }

    /** Periods count from midnight: by the time that has passed, or by what clocks show after they were changed. */
    private static long startWithinDay(long second, LocalTimeConverter clock, long length, boolean followsClock) {
        long midnight = clock.startOfDay(Math.floorDiv(clock.toLocalSeconds(second), Ticks.DAY_SECONDS));
        long change = followsClock ? clock.lastChange(second) : Long.MIN_VALUE;
        if (change <= midnight) {
            return midnight + (second - midnight) / length * length;
        }
        long shift = clock.toLocalSeconds(change) - clock.toLocalSeconds(change - 1) - 1;
        long start = midnight + (second - midnight + shift) / length * length;
        return start < change ? start : Math.max(start - shift, change);
    }
}
