package dev.penstock.internal.function.time;

import static dev.penstock.internal.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.DATE_OR_TIME;
import static dev.penstock.internal.function.Parameter.INTEGER;
import static dev.penstock.internal.function.Parameter.TEXT;
import static dev.penstock.internal.function.Parameter.TIME;
import static dev.penstock.internal.type.IntegerType.INT64;
import static dev.penstock.internal.type.IntervalType.DAY;
import static dev.penstock.internal.type.IntervalType.HOUR;
import static dev.penstock.internal.type.IntervalType.MICROSECOND;
import static dev.penstock.internal.type.IntervalType.MILLISECOND;
import static dev.penstock.internal.type.IntervalType.MINUTE;
import static dev.penstock.internal.type.IntervalType.MONTH;
import static dev.penstock.internal.type.IntervalType.NANOSECOND;
import static dev.penstock.internal.type.IntervalType.QUARTER;
import static dev.penstock.internal.type.IntervalType.SECOND;
import static dev.penstock.internal.type.IntervalType.WEEK;
import static dev.penstock.internal.type.IntervalType.YEAR;
import static dev.penstock.internal.type.SimpleType.DATE;
import static dev.penstock.internal.type.SimpleType.DATE32;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.IntervalType;
import java.util.List;
import java.util.function.Function;

/** The functions that round a date or time to the start or end of a period, such as {@code toStartOfHour}. */
final class RoundingFunctions {
    /** More of any unit than this is longer than all of the calendar, and could overflow. */
    private static final long LONGEST_COUNT = 1L << 50;

    static final List<FunctionRow> ROWS = List.of(
            day(scalar("toStartOfYear"), moment -> Roundings.startDay(moment, YEAR, 1)),
            day(scalar("toStartOfQuarter"), moment -> Roundings.startDay(moment, QUARTER, 1)),
            day(scalar("toStartOfMonth"), moment -> Roundings.startDay(moment, MONTH, 1)),
            day(scalar("toMonday"), moment -> Roundings.startDay(moment, WEEK, 1)),
            day(
                    scalar("toStartOfISOYear"),
                    moment -> shownDay(moment, "date_trunc('isoyear', least({0}, DATE '2149-06-06'))")),
            day(scalar("toLastDayOfMonth"), RoundingFunctions::lastDayOfMonth),
            day(scalar("LAST_DAY").with(ANY_CASE), RoundingFunctions::lastDayOfMonth),
            weekday("toStartOfWeek", 0),
            weekday("toLastDayOfWeek", 6),
            scalar("toStartOfDay").takes(DATE_OR_TIME).optional(TEXT).by(RoundingFunctions::startOfDay),
            time(HOUR, 1, "toStartOfHour"),
            scalar("timeSlot").takes(TIME).optional(TEXT).by(RoundingFunctions::slot),
            time(MINUTE, 15, "toStartOfFifteenMinutes"),
            time(MINUTE, 10, "toStartOfTenMinutes"),
            time(MINUTE, 5, "toStartOfFiveMinutes", "toStartOfFiveMinute"),
            time(MINUTE, 1, "toStartOfMinute"),
            fraction(SECOND),
            fraction(MILLISECOND),
            fraction(MICROSECOND),
            fraction(NANOSECOND),
            scalar("toStartOfInterval", "time_bucket", "date_bin")
                    .with(ANY_CASE)
                    .takes(DATE_OR_TIME, IntervalFunctions.INTERVAL)
                    .optional(TEXT)
                    .by(RoundingFunctions::startOfInterval),
            scalar("toStartOfInterval", "time_bucket", "date_bin")
                    .with(ANY_CASE)
                    .takes(DATE_OR_TIME, IntervalFunctions.INTERVAL, DATE_OR_TIME)
                    .optional(TEXT)
                    .by(RoundingFunctions::startSinceOrigin),
            scalar("dateTrunc", "DATE_TRUNC")
                    .with(ANY_CASE)
                    .takes(TEXT, DATE_OR_TIME)
                    .optional(TEXT)
                    .by(RoundingFunctions::truncate));

    private RoundingFunctions() {}

    private static FunctionRow day(FunctionRow.Builder row, Function<Moment, Term> days) {
        return row.takes(DATE_OR_TIME).optional(TEXT).by(arguments -> {
            Moment.refuseZoneOfDate(arguments, 1);
            Moment moment = Moment.of(arguments, 0, 1);
            return date(moment, days.apply(moment));
        });
    }

    /** West of UTC, the first hours of a DateTime count for January 1970. */
    private static Term lastDayOfMonth(Moment moment) {
        return shownDay(moment, moment.isExtended() ? "last_day({0})" : "last_day(greatest({0}, DATE '1970-01-01'))");
    }

    private static Term shownDay(Moment moment, String sql) {
        return Ticks.days(Terms.sql(DATE32, sql, moment.shown()));
    }

    private static FunctionRow weekday(String name, long day) {
        return scalar(name).takes(DATE_OR_TIME).optional(INTEGER, TEXT).by(arguments -> {
            Moment.refuseZoneOfDate(arguments, 2);
            Moment moment = Moment.of(arguments, 0, 2);
            Term start = Roundings.startOfWeek(moment, WeekMode.startsOnMonday(PartFunctions.mode(arguments)));
            return date(moment, Ticks.plus(start, Constant.of(day)));
        });
    }

    private static Term date(Moment moment, Term days) {
        return Ticks.toDate(
                DATE, moment.isExtended() ? Ticks.clamped(days, 0, Ticks.LAST_DATE) : Ticks.notNegative(days));
    }

    private static Term startOfDay(Arguments arguments) {
        Moment moment = Moment.of(arguments, 0, 1);
        Term second = Roundings.startSecond(moment.inWholeSeconds(), DAY, 1);
        return dateTime(moment, moment.type() == DATE32 ? Ticks.clamped(second, 0, Ticks.LAST_DATE_TIME) : second);
    }

    private static FunctionRow time(IntervalType unit, long count, String... names) {
        return scalar(names).takes(TIME).optional(TEXT).by(arguments -> {
            Moment moment = Moment.of(arguments, 0, 1);
            return dateTime(moment, Roundings.startSecond(moment.inWholeSeconds(), unit, count));
        });
    }

    /** Half hours count from 1970 in any zone, and toward it. */
    private static Term slot(Arguments arguments) {
        Moment moment = Moment.of(arguments, 0, 1);
        return Ticks.toTime(
                moment.dateTime(),
                Terms.sql(INT64, "{0} // 1800 * 1800", moment.inWholeSeconds().seconds()));
    }

    private static Term dateTime(Moment moment, Term second) {
        return Ticks.toTime(
                moment.dateTime(), moment.isExtended() || moment.isUtc() ? second : Ticks.notNegative(second));
    }

    private static FunctionRow fraction(IntervalType unit) {
        return scalar("toStartOf" + unit.unitName())
                .takes(EpochFunctions.TIME64)
                .optional(TEXT)
                .by(arguments -> {
                    Moment moment = Moment.of(arguments, 0, 1);
                    int kept = Units.scale(unit);
                    int scale = Math.max(moment.scale(), kept);
                    return Ticks.toTime(
                            moment.dateTime64(scale), Ticks.times(moment.ticks(kept), Ticks.perSecond(scale - kept)));
                });
    }

    static Term startOfInterval(Arguments arguments) {
        Moment moment = Moment.of(arguments, 0, 2);
        IntervalType unit = (IntervalType) arguments.type(1);
        long count = count(arguments, moment, unit);
        if (Units.scale(unit) > 0) {
            return startOfFraction(moment, unit, count);
        }
        if (unit == DAY && moment.type() == DATE) {
            Term day = Ticks.toDate(DATE, Roundings.startDay(moment, unit, count));
            return Ticks.toTime(moment.dateTime(), new Moment(day, moment.declaredZone()).seconds());
        }
        if (unit.compareTo(DAY) <= 0) {
            return dateTime(moment, Roundings.startSecond(moment.inWholeSeconds(), unit, count));
        }
        Moment.refuseZoneOfDate(arguments, 2);
        Term days = Roundings.startDay(moment.inWholeSeconds(), unit, count);
        return Ticks.toDate(DATE, moment.isExtended() ? days : Ticks.notNegative(days));
    }

    private static Term startOfFraction(Moment moment, IntervalType unit, long count) {
        int scale = Units.scale(unit);
        return Ticks.toTime(moment.dateTime64(scale), Ticks.times(Ticks.floorDiv(moment.ticks(scale), count), count));
    }

    private static Term startSinceOrigin(Arguments arguments) {
        Moment moment = Moment.of(arguments, 0, 3);
        Moment origin = new Moment(arguments.get(2), moment.declaredZone());
        IntervalType unit = (IntervalType) arguments.type(1);
        long count = count(arguments, moment, unit);
        if (origin.type().kind() != moment.type().kind()) {
            throw new PenstockException(BAD_ARGUMENTS, "The origin of toStartOfInterval must be a " + moment.type());
        }
        Term whole = Terms.sql(INT64, "{0} // " + count + " * " + count, DifferenceFunctions.age(unit, origin, moment));
        Term sum = IntervalFunctions.add(origin, unit, whole);
        Term start = Units.scale(unit) > 0 ? startOfFraction(new Moment(sum, moment.declaredZone()), unit, 1) : sum;
        return Terms.sql(
                start.type(),
                "CASE WHEN {0} > {1} THEN {2} ELSE {3} END",
                origin.term(),
                moment.term(),
                Terms.failure(
                        start.type(), BAD_ARGUMENTS, "The origin of toStartOfInterval must not be after the time"),
                start);
    }

    private static long count(Arguments arguments, Moment moment, IntervalType unit) {
        checkUnit(arguments, moment, unit);
        long count = arguments.constantLong(1);
        if (count <= 0 || count > LONGEST_COUNT) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND, "The interval of toStartOfInterval must be from 1 to " + LONGEST_COUNT);
        }
        return count;
    }

    private static void checkUnit(Arguments arguments, Moment moment, IntervalType unit) {
        if (moment.type().isDate() ? Units.isWithinDay(unit) : Units.scale(unit) > 0 && !moment.isExtended()) {
            throw arguments.illegalTypes();
        }
    }

    /** Unlike the others, this keeps the range of a Date32 or a DateTime64. */
    private static Term truncate(Arguments arguments) {
        IntervalType unit = Units.namedBy(arguments, 0);
        Moment moment = Moment.of(arguments, 1, 2);
        checkUnit(arguments, moment, unit);
        if (Units.scale(unit) > 0) {
            return startOfFraction(moment, unit, 1);
        }
        if (unit.compareTo(DAY) <= 0) {
            Term second = Roundings.startSecond(moment.inWholeSeconds(), unit, 1);
            return moment.isExtended() ? Ticks.toTime(moment.dateTime64(0), second) : dateTime(moment, second);
        }
        Term days = Roundings.startDay(moment.inWholeSeconds(), unit, 1);
        return moment.isExtended() ? Ticks.toDate(DATE32, days) : date(moment, days);
    }
}
