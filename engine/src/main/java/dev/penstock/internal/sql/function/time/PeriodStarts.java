package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.SimpleType.DATE32;

import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.stream.Stream;

/**
 * Builds the terms for the start of the period that contains a time. Each unit counts its periods from the same origin
 * as in ClickHouse.
 */
final class PeriodStarts {
    private static final long FIRST_MONDAY = 4;

    private PeriodStarts() {}

    /** Days since 1970, for a period of days or longer. */
    static Term startDay(ZonedTerm moment, IntervalType unit, long count) {
        long length = count * TimeUnits.length(unit);
        if (!unit.countsMonths()) {
            return multiple(moment.days(), length, unit == IntervalType.WEEK ? FIRST_MONDAY : 0);
        }
        if (count == 1) {
            return Ticks.days(Terms.sql(DATE32, "date_trunc('" + unit.name() + "', {0})", moment.local()));
        }
        Term month = multiple(months(moment), length, unit == IntervalType.YEAR ? 0 : 1900 * 12);
        return Ticks.days(Terms.let(
                Ticks.notNegative(month), first -> Terms.sql(DATE32, "make_date({0} // 12, {0} % 12 + 1, 1)", first)));
    }

    /** Months since the start of the year 0. */
    static Term months(ZonedTerm moment) {
        return Terms.let(moment.local(), shown -> Terms.sql(INT64, "year({0}) * 12 + month({0}) - 1", shown));
    }

    static Term startOfWeek(ZonedTerm moment, boolean onMonday) {
        return multiple(moment.days(), 7, onMonday ? FIRST_MONDAY : FIRST_MONDAY - 1);
    }

    /** Seconds since 1970, for a period of seconds, minutes, hours or days. */
    static Term startSecond(ZonedTerm moment, IntervalType unit, long count) {
        if (unit == IntervalType.DAY) {
            return midnight(moment, startDay(moment, unit, count));
        }
        long length = count * TimeUnits.length(unit);
        boolean followsClock = unit == IntervalType.HOUR && count > 1;
        boolean countsFrom1970 = followsClock
                ? moment.isUtc() && ZonedTerm.DAY_SECONDS % length == 0
                : (unit != IntervalType.HOUR && 60 % length * (length % 60) == 0) || hasWholeHours(moment.zone());
        if (countsFrom1970) {
            return Ticks.times(Ticks.periods(moment.term(), length), length);
        }
        ZoneId zone = moment.zone();
        return Terms.java(
                INT64, values -> startWithinDay((Long) values[0], zone, length, followsClock), moment.seconds());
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
    private static Term midnight(ZonedTerm moment, Term day) {
        if (moment.isUtc()) {
            return Ticks.times(day, ZonedTerm.DAY_SECONDS);
        }
        long first = moment.zone().getRules().getOffset(Instant.EPOCH).getTotalSeconds() > 0 ? 1 : 0;
        Term held = moment.isExtended() ? day : Ticks.clamped(day, first, Ticks.LAST_DAY);
        return new ZonedTerm(Ticks.toDate(DATE32, held), moment.declaredZone()).seconds();
    }

    private static Term multiple(Term number, long length, long origin) {
        if (origin == 0) {
            return Ticks.times(Ticks.floorDiv(number, length), length);
        }
        return Ticks.plus(multiple(Ticks.plus(number, Constant.of(-origin)), length, 0), Constant.of(origin));
    }

    /** Periods count from midnight: by the time that has passed, or by what clocks show after they were changed. */
    private static long startWithinDay(long second, ZoneId zone, long length, boolean followsClock) {
        Instant instant = Instant.ofEpochSecond(second);
        long midnight = LocalDate.ofInstant(instant, zone).atStartOfDay(zone).toEpochSecond();
        ZoneOffsetTransition change = followsClock ? zone.getRules().previousTransition(instant.plusSeconds(1)) : null;
        if (change == null || change.toEpochSecond() <= midnight) {
            return midnight + (second - midnight) / length * length;
        }
        long shift = change.getDuration().toSeconds();
        long start = midnight + (second - midnight + shift) / length * length;
        return start < change.toEpochSecond() ? start : Math.max(start - shift, change.toEpochSecond());
    }
}
