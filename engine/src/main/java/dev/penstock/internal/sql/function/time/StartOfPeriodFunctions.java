package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntervalType.DAY;
import static dev.penstock.internal.base.type.IntervalType.HOUR;
import static dev.penstock.internal.base.type.IntervalType.MICROSECOND;
import static dev.penstock.internal.base.type.IntervalType.MILLISECOND;
import static dev.penstock.internal.base.type.IntervalType.MINUTE;
import static dev.penstock.internal.base.type.IntervalType.MONTH;
import static dev.penstock.internal.base.type.IntervalType.NANOSECOND;
import static dev.penstock.internal.base.type.IntervalType.QUARTER;
import static dev.penstock.internal.base.type.IntervalType.SECOND;
import static dev.penstock.internal.base.type.IntervalType.WEEK;
import static dev.penstock.internal.base.type.IntervalType.YEAR;
import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.Function;

/** The functions that round a date or time to the start or end of a period, such as {@code toStartOfHour}. */
final class StartOfPeriodFunctions {
    /** More of any unit than this is longer than all of the calendar, and could overflow. */
    private static final long LONGEST_COUNT = 1L << 50;

    static final List<FunctionDefinition> ROWS = List.of(
            day(scalar("toStartOfYear"), moment -> PeriodStarts.startDay(moment, YEAR, 1)),
            day(scalar("toStartOfQuarter"), moment -> PeriodStarts.startDay(moment, QUARTER, 1)),
            day(scalar("toStartOfMonth"), moment -> PeriodStarts.startDay(moment, MONTH, 1)),
            day(scalar("toMonday"), moment -> PeriodStarts.startDay(moment, WEEK, 1)),
            day(
                    scalar("toStartOfISOYear"),
                    moment -> shownDay(moment, "date_trunc('isoyear', least({0}, DATE '2149-06-06'))")),
            day(scalar("toLastDayOfMonth"), StartOfPeriodFunctions::lastDayOfMonth),
            day(scalar("LAST_DAY").with(ANY_CASE), StartOfPeriodFunctions::lastDayOfMonth),
            weekday("toStartOfWeek", 0),
            weekday("toLastDayOfWeek", 6),
            scalar("toStartOfDay").takes(DATE_OR_TIME).optional(TEXT).by(StartOfPeriodFunctions::startOfDay),
            time(HOUR, 1, "toStartOfHour"),
            scalar("timeSlot").takes(TIME).optional(TEXT).by(StartOfPeriodFunctions::slot),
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
                    .by(StartOfPeriodFunctions::startOfInterval),
            scalar("toStartOfInterval", "time_bucket", "date_bin")
                    .with(ANY_CASE)
                    .takes(DATE_OR_TIME, IntervalFunctions.INTERVAL, DATE_OR_TIME)
                    .optional(TEXT)
                    .by(StartOfPeriodFunctions::startSinceOrigin),
            scalar("dateTrunc", "DATE_TRUNC")
                    .with(ANY_CASE)
                    .takes(TEXT, DATE_OR_TIME)
                    .optional(TEXT)
                    .by(StartOfPeriodFunctions::truncate));

    private StartOfPeriodFunctions() {}

    private static FunctionDefinition day(FunctionDefinition.Builder row, Function<ZonedTerm, Term> days) {
        return row.takes(DATE_OR_TIME).optional(TEXT).by(arguments -> {
            ZonedTerm.refuseZoneOfDate(arguments, 1);
            ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
            return date(moment, days.apply(moment));
        });
    }

    /** West of UTC, the first hours of a DateTime count for January 1970. */
    private static Term lastDayOfMonth(ZonedTerm moment) {
        return shownDay(moment, moment.isExtended() ? "last_day({0})" : "last_day(greatest({0}, DATE '1970-01-01'))");
    }

    private static Term shownDay(ZonedTerm moment, String sql) {
        return Ticks.days(Terms.sql(DATE32, sql, moment.local()));
    }

    private static FunctionDefinition weekday(String name, long day) {
        return scalar(name).takes(DATE_OR_TIME).optional(INTEGER, TEXT).by(arguments -> {
            ZonedTerm.refuseZoneOfDate(arguments, 2);
            ZonedTerm moment = ZonedTerm.of(arguments, 0, 2);
            Term start = PeriodStarts.startOfWeek(moment, WeekMode.startsOnMonday(DatePartFunctions.mode(arguments)));
            return date(moment, Ticks.plus(start, Constant.of(day)));
        });
    }

    private static Term date(ZonedTerm moment, Term days) {
        return Ticks.toDate(
                DATE, moment.isExtended() ? Ticks.clamped(days, 0, Ticks.LAST_DATE) : Ticks.notNegative(days));
    }

    private static Term startOfDay(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
        Term second = PeriodStarts.startSecond(moment.inWholeSeconds(), DAY, 1);
        return dateTime(moment, moment.type() == DATE32 ? Ticks.clamped(second, 0, Ticks.LAST_DATE_TIME) : second);
    }

    private static FunctionDefinition time(IntervalType unit, long count, String... names) {
        return scalar(names).takes(TIME).optional(TEXT).by(arguments -> {
            ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
            return dateTime(moment, PeriodStarts.startSecond(moment.inWholeSeconds(), unit, count));
        });
    }

    /** Half hours count from 1970 in any zone, and toward it. */
    private static Term slot(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
        return Ticks.toTime(
                moment.dateTime(),
                Terms.sql(INT64, "{0} // 1800 * 1800", moment.inWholeSeconds().seconds()));
    }

    private static Term dateTime(ZonedTerm moment, Term second) {
        return Ticks.toTime(
                moment.dateTime(), moment.isExtended() || moment.isUtc() ? second : Ticks.notNegative(second));
    }

    private static FunctionDefinition fraction(IntervalType unit) {
        return scalar("toStartOf" + unit.unitName())
                .takes(EpochFunctions.TIME64)
                .optional(TEXT)
                .by(arguments -> {
                    ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
                    int kept = TimeUnits.scale(unit);
                    int scale = Math.max(moment.scale(), kept);
                    return Ticks.toTime(
                            moment.dateTime64(scale), Ticks.times(moment.ticks(kept), Ticks.perSecond(scale - kept)));
                });
    }

    static Term startOfInterval(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 2);
        IntervalType unit = (IntervalType) arguments.type(1);
        long count = count(arguments, moment, unit);
        if (TimeUnits.scale(unit) > 0) {
            return startOfFraction(moment, unit, count);
        }
        if (unit == DAY && moment.type() == DATE) {
            Term day = Ticks.toDate(DATE, PeriodStarts.startDay(moment, unit, count));
            return Ticks.toTime(moment.dateTime(), new ZonedTerm(day, moment.declaredZone()).seconds());
        }
        if (unit.compareTo(DAY) <= 0) {
            return dateTime(moment, PeriodStarts.startSecond(moment.inWholeSeconds(), unit, count));
        }
        ZonedTerm.refuseZoneOfDate(arguments, 2);
        Term days = PeriodStarts.startDay(moment.inWholeSeconds(), unit, count);
        return Ticks.toDate(DATE, moment.isExtended() ? days : Ticks.notNegative(days));
    }

    private static Term startOfFraction(ZonedTerm moment, IntervalType unit, long count) {
        int scale = TimeUnits.scale(unit);
        return Ticks.toTime(moment.dateTime64(scale), Ticks.times(Ticks.floorDiv(moment.ticks(scale), count), count));
    }

    private static Term startSinceOrigin(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 3);
        ZonedTerm origin = new ZonedTerm(arguments.get(2), moment.declaredZone());
        IntervalType unit = (IntervalType) arguments.type(1);
        long count = count(arguments, moment, unit);
        if (origin.type().kind() != moment.type().kind()) {
            throw new PenstockException(BAD_ARGUMENTS, "The origin of toStartOfInterval must be a " + moment.type());
        }
        Term whole = Terms.sql(INT64, "{0} // " + count + " * " + count, DifferenceFunctions.age(unit, origin, moment));
        Term sum = IntervalFunctions.add(origin, unit, whole);
        Term start =
                TimeUnits.scale(unit) > 0 ? startOfFraction(new ZonedTerm(sum, moment.declaredZone()), unit, 1) : sum;
        return Terms.sql(
                start.type(),
                "CASE WHEN {0} > {1} THEN {2} ELSE {3} END",
                origin.term(),
                moment.term(),
                Terms.failure(
                        start.type(), BAD_ARGUMENTS, "The origin of toStartOfInterval must not be after the time"),
                start);
    }

    private static long count(Arguments arguments, ZonedTerm moment, IntervalType unit) {
        checkUnit(arguments, moment, unit);
        long count = arguments.constantLong(1);
        if (count <= 0 || count > LONGEST_COUNT) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND, "The interval of toStartOfInterval must be from 1 to " + LONGEST_COUNT);
        }
        return count;
    }

    private static void checkUnit(Arguments arguments, ZonedTerm moment, IntervalType unit) {
        if (moment.type().isDate() ? TimeUnits.isWithinDay(unit) : TimeUnits.scale(unit) > 0 && !moment.isExtended()) {
            throw arguments.illegalTypes();
        }
    }

    /** Unlike the others, this keeps the range of a Date32 or a DateTime64. */
    private static Term truncate(Arguments arguments) {
        IntervalType unit = TimeUnits.namedBy(arguments, 0);
        ZonedTerm moment = ZonedTerm.of(arguments, 1, 2);
        checkUnit(arguments, moment, unit);
        if (TimeUnits.scale(unit) > 0) {
            return startOfFraction(moment, unit, 1);
        }
        if (unit.compareTo(DAY) <= 0) {
            Term second = PeriodStarts.startSecond(moment.inWholeSeconds(), unit, 1);
            return moment.isExtended() ? Ticks.toTime(moment.dateTime64(0), second) : dateTime(moment, second);
        }
        Term days = PeriodStarts.startDay(moment.inWholeSeconds(), unit, 1);
        return moment.isExtended() ? Ticks.toDate(DATE32, days) : date(moment, days);
    }
}
