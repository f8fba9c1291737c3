package dev.penstock.internal.sql.function.time;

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
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;
import static dev.penstock.internal.sql.function.time.TimeMonotonicity.daysAround;
import static dev.penstock.internal.sql.function.time.TimeMonotonicity.periodStart;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.cast.TimeArgumentRange;
import dev.penstock.internal.sql.plan.Term;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** The functions that round a date or time to the start or end of a period, such as {@code toStartOfHour}. */
final class StartOfPeriodFunctions {
    /** More of any unit than this is longer than all of the calendar, and could overflow. */
    private static final long LONGEST_COUNT = 1L << 50;

    /** Gives a day from the local day of a value, both in days since 1970. */
    private interface DayFunction {
        long apply(ZonedTerm moment, long day);
    }

    static final List<FunctionDefinition> ROWS = List.of(
            day(scalar("toStartOfYear"), (moment, day) -> PeriodStarts.startDay(day, YEAR, 1))
                    .monotonic(periodStart(YEAR, 1)),
            day(scalar("toStartOfQuarter"), (moment, day) -> PeriodStarts.startDay(day, QUARTER, 1))
                    .monotonic(periodStart(QUARTER, 1)),
            day(scalar("toStartOfMonth"), (moment, day) -> PeriodStarts.startDay(day, MONTH, 1))
                    .monotonic(periodStart(MONTH, 1)),
            day(scalar("toMonday"), (moment, day) -> PeriodStarts.startDay(day, WEEK, 1))
                    .monotonic(periodStart(WEEK, 1)),
            day(scalar("toStartOfISOYear"), (moment, day) -> startOfIsoYear(day)),
            day(scalar("toLastDayOfMonth"), StartOfPeriodFunctions::lastDayOfMonth)
                    .monotonic(daysAround(0, 30)),
            day(scalar("LAST_DAY").with(ANY_CASE), StartOfPeriodFunctions::lastDayOfMonth),
            weekday("toStartOfWeek", 0).monotonic(daysAround(6, 0)),
            weekday("toLastDayOfWeek", 6).monotonic(daysAround(0, 6)),
            scalar("toStartOfDay")
                    .with(PROPAGATES_NULLS)
                    .takes(DATE_OR_TIME)
                    .optional(TEXT)
                    .by(StartOfPeriodFunctions::startOfDay)
                    .monotonic(daysAround(0, 0)),
            time(HOUR, 1, "toStartOfHour"),
            scalar("timeSlot")
                    .takes(TIME)
                    .optional(TEXT)
                    .by(StartOfPeriodFunctions::slot)
                    .monotonic(periodStart(MINUTE, 30)),
            time(MINUTE, 15, "toStartOfFifteenMinutes"),
            time(MINUTE, 10, "toStartOfTenMinutes"),
            time(MINUTE, 5, "toStartOfFiveMinutes", "toStartOfFiveMinute"),
            time(MINUTE, 1, "toStartOfMinute"),
            fraction(SECOND),
            fraction(MILLISECOND),
            fraction(MICROSECOND),
            fraction(NANOSECOND),
            scalar("toStartOfInterval", "time_bucket", "date_bin")
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .takes(DATE_OR_TIME, IntervalFunctions.INTERVAL)
                    .optional(TEXT)
                    .by(StartOfPeriodFunctions::startOfInterval)
                    .monotonic(TimeArgumentRange.by(TimeMonotonicity::startOfInterval)),
            scalar("toStartOfInterval", "time_bucket", "date_bin")
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .takes(DATE_OR_TIME, IntervalFunctions.INTERVAL, DATE_OR_TIME)
                    .optional(TEXT)
                    .by(StartOfPeriodFunctions::startSinceOrigin),
            scalar("dateTrunc", "DATE_TRUNC")
                    .with(ANY_CASE, PROPAGATES_NULLS)
                    .takes(TEXT, DATE_OR_TIME)
                    .optional(TEXT)
                    .by(StartOfPeriodFunctions::truncate)
                    .monotonic(TimeArgumentRange.by(TimeMonotonicity::truncated)));

    private StartOfPeriodFunctions() {}

    private static FunctionDefinition day(FunctionDefinition.Builder row, DayFunction function) {
        return row.takes(DATE_OR_TIME).optional(TEXT).with(PROPAGATES_NULLS).by(arguments -> {
            ZonedTerm.refuseZoneOfDate(arguments, 1);
            ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
            return date(moment, day -> function.apply(moment, day));
        });
    }

    private static long startOfIsoYear(long day) {
        LocalDate date = LocalDate.ofEpochDay(Math.min(day, Ticks.LAST_DATE));
        return PeriodStarts.startOfWeek(
                date.with(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 1).toEpochDay(), true);
    }

    /** West of UTC, the first hours of a DateTime count for January 1970. */
    private static long lastDayOfMonth(ZonedTerm moment, long day) {
        return LocalDate.ofEpochDay(moment.isExtended() ? day : Math.max(day, 0))
                .with(TemporalAdjusters.lastDayOfMonth())
                .toEpochDay();
    }

    private static FunctionDefinition weekday(String name, long daysAfterStart) {
        return scalar(name)
                .takes(DATE_OR_TIME)
                .optional(INTEGER, TEXT)
                .with(PROPAGATES_NULLS)
                .by(arguments -> {
                    ZonedTerm.refuseZoneOfDate(arguments, 2);
                    boolean onMonday = WeekMode.startsOnMonday(DatePartFunctions.mode(arguments));
                    return date(
                            ZonedTerm.of(arguments, 0, 2),
                            day -> PeriodStarts.startOfWeek(day, onMonday) + daysAfterStart);
                });
    }

    private static Term date(ZonedTerm moment, LongUnaryOperator function) {
        long last = moment.isExtended() ? Ticks.LAST_DATE : Long.MAX_VALUE;
        return moment.mapDay(DATE, day -> Ticks.toDate(DATE, Ticks.clamped(function.applyAsLong(day), 0, last)));
    }

    private static Term startOfDay(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
        return moment.type() == DATE32
                ? PeriodStarts.startSecond(
                        moment, DAY, 1, moment.dateTime(), second -> Ticks.clamped(second, 0, Ticks.LAST_DATE_TIME))
                : dateTime(moment, DAY, 1);
    }

    private static FunctionDefinition time(IntervalType unit, long count, String... names) {
        return scalar(names)
                .takes(TIME)
                .optional(TEXT)
                .with(PROPAGATES_NULLS)
                .by(arguments -> dateTime(ZonedTerm.of(arguments, 0, 1), unit, count))
                .monotonic(periodStart(unit, count));
    }

    /** Half hours count from 1970 in any zone, and toward it. */
    private static Term slot(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 1).inWholeSeconds();
        TimeReader reader = moment.reader();
        return moment.map(moment.dateTime(), value -> Ticks.toDateTime(reader.seconds(value) / 1800 * 1800));
    }

    private static Term dateTime(ZonedTerm moment, IntervalType unit, long count) {
        long first = moment.isExtended() || moment.isUtc() ? Long.MIN_VALUE : 0;
        return PeriodStarts.startSecond(
                moment, unit, count, moment.dateTime(), second -> Ticks.toDateTime(Math.max(second, first)));
    }

    private static FunctionDefinition fraction(IntervalType unit) {
        return scalar("toStartOf" + unit.unitName())
                .takes(EpochFunctions.TIME64)
                .optional(TEXT)
                .with(PROPAGATES_NULLS)
                .by(arguments -> {
                    ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
                    TimeReader reader = moment.reader();
                    int kept = TimeUnits.scale(unit);
                    int scale = Math.max(moment.scale(), kept);
                    return moment.map(
                            moment.dateTime64(scale),
                            value -> Ticks.toDateTime64(
                                    scale,
                                    Ticks.checkedSum(0, reader.ticks(value, kept), Ticks.perSecond(scale - kept))));
                })
                .monotonic(periodStart(unit, 1));
    }

    static Term startOfInterval(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 2);
        IntervalType unit = (IntervalType) arguments.type(1);
        long count = count(arguments, moment, unit);
        if (TimeUnits.scale(unit) > 0) {
            return startOfFraction(moment, unit, count);
        }
        if (unit == DAY && moment.type() == DATE) {
            TimeReader reader = moment.reader();
            return moment.mapDay(
                    moment.dateTime(),
                    day -> Ticks.toDateTime(reader.seconds(PeriodStarts.startDay(day, unit, count))));
        }
        if (unit.compareTo(DAY) <= 0) {
            return dateTime(moment, unit, count);
        }
        ZonedTerm.refuseZoneOfDate(arguments, 2);
        long first = moment.isExtended() ? Long.MIN_VALUE : 0;
        return moment.inWholeSeconds()
                .mapDay(DATE, day -> Ticks.toDate(DATE, Math.max(PeriodStarts.startDay(day, unit, count), first)));
    }

    private static Term startOfFraction(ZonedTerm moment, IntervalType unit, long count) {
        int scale = TimeUnits.scale(unit);
        TimeReader reader = moment.reader();
        return moment.map(
                moment.dateTime64(scale),
                value -> Ticks.toDateTime64(
                        scale, Ticks.checkedSum(0, Math.floorDiv(reader.ticks(value, scale), count), count)));
    }

    private static Term startSinceOrigin(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 3);
        ZonedTerm origin = new ZonedTerm(arguments.get(2), moment.declaredZone());
        IntervalType unit = (IntervalType) arguments.type(1);
        long count = count(arguments, moment, unit);
        if (origin.type().kind() != moment.type().kind()) {
            throw new PenstockException(BAD_ARGUMENTS, "The origin of toStartOfInterval must be a " + moment.type());
        }
        TimeReader origins = origin.reader();
        TimeReader moments = moment.reader();
        LongBinaryOperator age = DifferenceFunctions.age(unit, origin, moment);
        TimeAddition addition = TimeAddition.of(origin, unit);
        Term start = KernelTerms.combine(addition.type(), origin.term(), moment.term(), (from, to) -> {
            if (origins.isAfter(from, moments, to)) {
                throw new DataException(BAD_ARGUMENTS, "The origin of toStartOfInterval must not be after the time");
            }
            return addition.function().applyAsLong(from, age.applyAsLong(from, to) / count * count);
        });
        return TimeUnits.scale(unit) > 0
                ? startOfFraction(new ZonedTerm(start, moment.declaredZone()), unit, 1)
                : start;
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
            return moment.isExtended()
                    ? PeriodStarts.startSecond(
                            moment, unit, 1, moment.dateTime64(0), second -> Ticks.toDateTime64(0, second))
                    : dateTime(moment, unit, 1);
        }
        LongUnaryOperator start = day -> PeriodStarts.startDay(day, unit, 1);
        return moment.isExtended()
                ? moment.inWholeSeconds().mapDay(DATE32, start.andThen(day -> Ticks.toDate(DATE32, day)))
                : date(moment, start);
    }
}
