package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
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
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static java.time.temporal.ChronoField.YEAR;

import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.plan.Term;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * The functions that count units between two times, such as {@code dateDiff} and {@code age}, or since a fixed origin.
 */
final class DifferenceFunctions {
    private static final long DAY_NANOSECONDS = Ticks.DAY_SECONDS * Ticks.perSecond(9);

    /** ClickHouse's table of days starts with the week of this day. */
    private static final long FIRST_WEEK_DAY = LocalDate.of(1900, 1, 3).toEpochDay();

    /** Makes the function that counts a unit from the values of one term to those of another. */
    private interface Counter {
        LongBinaryOperator of(IntervalType unit, ZonedTerm from, ZonedTerm to);
    }

    static final List<FunctionDefinition> ROWS = Stream.concat(
                    Stream.of(
                            scalar("dateDiff", "date_diff", "timestampDiff", "timestamp_diff")
                                    .with(ANY_CASE, PROPAGATES_NULLS)
                                    .takes(TEXT, DATE_OR_TIME, DATE_OR_TIME)
                                    .optional(TEXT)
                                    .by(arguments -> count(arguments, DifferenceFunctions::boundaries)),
                            scalar("age")
                                    .with(ANY_CASE, PROPAGATES_NULLS)
                                    .takes(TEXT, DATE_OR_TIME, DATE_OR_TIME)
                                    .optional(TEXT)
                                    .by(arguments -> count(arguments, DifferenceFunctions::age)),
                            scalar("timeDiff")
                                    .with(ANY_CASE, PROPAGATES_NULLS)
                                    .takes(DATE_OR_TIME, DATE_OR_TIME)
                                    .by(arguments -> KernelTerms.combine(
                                            INT64,
                                            arguments.get(0),
                                            arguments.get(1),
                                            boundaries(
                                                    IntervalType.SECOND,
                                                    ZonedTerm.of(arguments.get(0)),
                                                    ZonedTerm.of(arguments.get(1)))))),
                    Arrays.stream(IntervalType.values())
                            .filter(unit -> TimeUnits.scale(unit) == 0)
                            .map(DifferenceFunctions::relative))
            .toList();

    private DifferenceFunctions() {}

    private static Term count(Arguments arguments, Counter counter) {
        String word = arguments.constantText(0);
        IntervalType unit = IntervalType.abbreviated(word).orElseThrow(() -> TimeUnits.unknown(word));
        return KernelTerms.combine(
                INT64,
                arguments.get(1),
                arguments.get(2),
                counter.of(unit, ZonedTerm.of(arguments, 1, 3), ZonedTerm.of(arguments, 2, 3)));
    }

    private static FunctionDefinition relative(IntervalType unit) {
        return scalar("toRelative" + unit.unitName() + "Num")
                .takes(DATE_OR_TIME)
                .optional(TEXT)
                .with(PROPAGATES_NULLS)
                .by(arguments -> {
                    ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
                    IntegerType result = unit == IntervalType.YEAR ? UINT16 : UINT32;
                    boolean hasShortCount = unit == IntervalType.DAY || unit == IntervalType.WEEK;
                    LongUnaryOperator fit =
                            moment.periodCount(hasShortCount ? UINT16 : UINT32).andThen(result::wrap);
                    if (!TimeUnits.isWithinDay(unit)) {
                        return moment.mapDay(result, numberOfDay(unit, moment).andThen(fit));
                    }
                    LongUnaryOperator number = number(unit, moment);
                    TimeReader reader = moment.reader();
                    boolean countsFrom1970 = unit == IntervalType.HOUR && PeriodStarts.hasWholeHours(moment.zone());
                    return moment.map(
                            result,
                            value -> fit.applyAsLong(
                                    countsFrom1970 && reader.seconds(value) >= 0
                                            ? reader.seconds(value) / 3600
                                            : number.applyAsLong(value)));
                });
    }

    /** A number that grows by one wherever a unit starts. */
    private static LongUnaryOperator number(IntervalType unit, ZonedTerm moment) {
        TimeReader reader = moment.reader();
        long offset = reader.clock().toLocalSeconds(0);
        return switch (unit) {
            case YEAR, QUARTER, MONTH, WEEK -> numberOfDay(unit, moment).compose(reader::day);
            case DAY -> reader::day;
            case HOUR -> value -> Math.floorDiv(reader.seconds(value) + Ticks.DAY_SECONDS - offset, 3600);
            case MINUTE -> value -> Math.floorDiv(reader.seconds(value), 60);
            case SECOND ->
                moment.type() == SimpleType.DATE ? day -> midnightSince1970(reader.seconds(day)) : reader::seconds;
            case MILLISECOND, MICROSECOND, NANOSECOND -> value -> reader.ticks(value, TimeUnits.scale(unit));
        };
    }

    /** East of Greenwich the first Date starts before 1970, and ClickHouse takes the next midnight. */
    private static long midnightSince1970(long seconds) {
        return Ticks.toDateTime(seconds < 0 ? seconds + Ticks.DAY_SECONDS : seconds);
    }

    /** As {@link #number}, from the local day. ClickHouse rounds weeks toward zero, but down for the times before its table of days. */
    private static LongUnaryOperator numberOfDay(IntervalType unit, ZonedTerm moment) {
        boolean isTime = !moment.type().isDate();
        return switch (unit) {
            case YEAR, QUARTER -> day -> Math.floorDiv(PeriodStarts.months(day), TimeUnits.length(unit));
            case MONTH -> day -> PeriodStarts.months(day) + 1;
            case WEEK ->
                day -> (PeriodStarts.startOfWeek(day, true) + 7) / 7 - (isTime && day < FIRST_WEEK_DAY ? 1 : 0);
            default -> LongUnaryOperator.identity();
        };
    }

    /** How many starts of a unit lie between two moments. */
    private static LongBinaryOperator boundaries(IntervalType unit, ZonedTerm from, ZonedTerm to) {
        LongUnaryOperator first = number(unit, from);
        LongUnaryOperator last = number(unit, to);
        return (start, end) -> last.applyAsLong(end) - first.applyAsLong(start);
    }

    /** How many whole units lie between two moments. */
    static LongBinaryOperator age(IntervalType unit, ZonedTerm from, ZonedTerm to) {
        LongBinaryOperator boundaries = boundaries(unit, from, to);
        TimeReader starts = from.reader();
        TimeReader ends = to.reader();
        return (start, end) -> {
            long count = boundaries.applyAsLong(start, end);
            if (starts.isAfter(start, ends, end)) {
                return fallsShort(unit, ends, end, starts, start, true) ? count + 1 : count;
            }
            return fallsShort(unit, starts, start, ends, end, false) ? count - 1 : count;
        };
    }

    /** Whether the last unit is not whole. ClickHouse holds that of any week that ends earlier in the same hour of a day. */
    private static boolean fallsShort(
            IntervalType unit, TimeReader earlier, long first, TimeReader later, long last, boolean backwards) {
        return progress(unit, earlier, first, backwards) > progress(unit, later, last, backwards)
                || (unit == IntervalType.WEEK
                        && earlier.secondOfDay(first) / 3600 == later.secondOfDay(last) / 3600
                        && fallsShort(IntervalType.HOUR, earlier, first, later, last, backwards));
    }

    /** A number that grows through a unit, and starts again with the next. Going back in time, ClickHouse takes the days of a week in reverse. */
    private static long progress(IntervalType unit, TimeReader reader, long value, boolean backwards) {
        long ofDay = reader.secondOfDay(value) * Ticks.perSecond(9) + reader.nanoseconds(value);
        if (TimeUnits.isWithinDay(unit)) {
            return ofDay % (TimeUnits.length(unit) * Ticks.perSecond(9 - TimeUnits.scale(unit)));
        }
        if (unit == IntervalType.DAY) {
            return ofDay;
        }
        LocalDate date = LocalDate.ofEpochDay(reader.day(value));
        long days = unit == IntervalType.WEEK
                ? date.getDayOfWeek().getValue() * (backwards ? -1L : 1L)
                : (date.getMonthValue() - 1) % TimeUnits.length(unit) * 32 + date.getDayOfMonth();
        return days * DAY_NANOSECONDS + ofDay;
    }
}
