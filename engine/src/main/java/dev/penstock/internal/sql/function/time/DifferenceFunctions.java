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
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static java.time.temporal.ChronoField.YEAR;

import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The functions that count units between two times, such as {@code dateDiff} and {@code age}, or since a fixed origin.
 */
final class DifferenceFunctions {
    private static final String NANOSECONDS_OF_DAY =
            "(hour({0}) * 3600 + minute({0}) * 60 + second({0})) * 1000000000 + {1}";

    static final List<FunctionDefinition> ROWS = Stream.concat(
                    Stream.of(
                            scalar("dateDiff", "date_diff", "timestampDiff", "timestamp_diff")
                                    .with(ANY_CASE)
                                    .takes(TEXT, DATE_OR_TIME, DATE_OR_TIME)
                                    .optional(TEXT)
                                    .by(arguments -> boundaries(
                                            unit(arguments),
                                            ZonedTerm.of(arguments, 1, 3),
                                            ZonedTerm.of(arguments, 2, 3))),
                            scalar("age")
                                    .with(ANY_CASE)
                                    .takes(TEXT, DATE_OR_TIME, DATE_OR_TIME)
                                    .optional(TEXT)
                                    .by(arguments -> age(
                                            unit(arguments),
                                            ZonedTerm.of(arguments, 1, 3),
                                            ZonedTerm.of(arguments, 2, 3))),
                            scalar("timeDiff")
                                    .with(ANY_CASE)
                                    .takes(DATE_OR_TIME, DATE_OR_TIME)
                                    .by(arguments -> boundaries(
                                            IntervalType.SECOND,
                                            ZonedTerm.of(arguments.get(0)),
                                            ZonedTerm.of(arguments.get(1))))),
                    Arrays.stream(IntervalType.values())
                            .filter(unit -> TimeUnits.scale(unit) == 0)
                            .map(DifferenceFunctions::relative))
            .toList();

    private DifferenceFunctions() {}

    private static IntervalType unit(Arguments arguments) {
        String word = arguments.constantText(0);
        return IntervalType.abbreviated(word).orElseThrow(() -> TimeUnits.unknown(word));
    }

    private static FunctionDefinition relative(IntervalType unit) {
        return scalar("toRelative" + unit.unitName() + "Num")
                .takes(DATE_OR_TIME)
                .optional(TEXT)
                .by(arguments -> {
                    ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
                    Term number = number(unit, moment);
                    if (unit == IntervalType.HOUR && PeriodStarts.hasWholeHours(moment.zone())) {
                        number = Terms.sql(
                                INT64,
                                "CASE WHEN {0} < 0 THEN {1} ELSE {0} END",
                                Ticks.periods(moment.instant(), TimeUnits.length(unit)),
                                number);
                    }
                    boolean hasShortCount = unit == IntervalType.DAY || unit == IntervalType.WEEK;
                    return Casts.to(
                            unit == IntervalType.YEAR ? UINT16 : UINT32,
                            moment.periodCount(hasShortCount ? UINT16 : UINT32, number));
                });
    }

    /** Grows by one wherever a unit starts. */
    private static Term number(IntervalType unit, ZonedTerm moment) {
        return switch (unit) {
            case YEAR, QUARTER -> Ticks.floorDiv(PeriodStarts.months(moment), TimeUnits.length(unit));
            case MONTH -> Ticks.plus(PeriodStarts.months(moment), Constant.of(1));
            case WEEK -> week(moment);
            case DAY -> moment.days();
            case HOUR -> {
                long offset = moment.zone().getRules().getOffset(Instant.EPOCH).getTotalSeconds();
                yield Ticks.floorDiv(Ticks.plus(moment.seconds(), Constant.of(ZonedTerm.DAY_SECONDS - offset)), 3600);
            }
            case MINUTE -> Ticks.periods(moment.instant(), 60);
            case SECOND ->
                moment.type() == SimpleType.DATE
                        ? Ticks.of(Casts.to(moment.dateTime(), moment.term()), 0)
                        : moment.seconds();
            case MILLISECOND, MICROSECOND, NANOSECOND -> moment.ticks(TimeUnits.scale(unit));
        };
    }

    /** ClickHouse rounds toward zero, but down for the times before its table of days. */
    private static Term week(ZonedTerm moment) {
        String early = moment.type().isDate() ? "" : " - CAST({1} < DATE '1900-01-03' - DATE '1970-01-01' AS INTEGER)";
        return Terms.sql(INT64, "({0} + 7) // 7" + early, PeriodStarts.startOfWeek(moment, true), moment.days());
    }

    /** How many starts of a unit lie between two moments. */
    private static Term boundaries(IntervalType unit, ZonedTerm from, ZonedTerm to) {
        String sql =
                unit == IntervalType.NANOSECOND ? Casts.wrapping("(CAST({0} AS HUGEINT) - {1})", INT64) : "{0} - {1}";
        return Terms.sql(INT64, sql, number(unit, to), number(unit, from));
    }

    /** How many whole units lie between two moments. */
    static Term age(IntervalType unit, ZonedTerm from, ZonedTerm to) {
        return Terms.sql(
                INT64,
                "{0} + CASE WHEN {1} <= {2} THEN -CAST({3?} AS BIGINT) ELSE CAST({4?} AS BIGINT) END",
                boundaries(unit, from, to),
                exactly(from),
                exactly(to),
                fallsShort(unit, from, to, false),
                fallsShort(unit, to, from, true));
    }

    /** Whether the last unit is not whole. ClickHouse holds that of any week that ends earlier in the same hour of a day. */
    private static Term fallsShort(IntervalType unit, ZonedTerm earlier, ZonedTerm later, boolean backwards) {
        Term isBehind =
                Terms.condition("{0} > {1}", progress(unit, earlier, backwards), progress(unit, later, backwards));
        if (unit != IntervalType.WEEK) {
            return isBehind;
        }
        return Terms.condition(
                "{0?} OR (hour({1}) = hour({2}) AND {3?})",
                isBehind, earlier.local(), later.local(), fallsShort(IntervalType.HOUR, earlier, later, backwards));
    }

    private static Term exactly(ZonedTerm moment) {
        return Terms.tuple(new TupleType(List.of(INT64, INT64)), List.of(moment.seconds(), moment.nanoseconds()));
    }

    /** A number that grows through a unit, and starts again with the next. Going back in time, ClickHouse takes the days of a week in reverse. */
    private static Term progress(IntervalType unit, ZonedTerm moment, boolean backwards) {
        String withinUnit = switch (unit) {
            case YEAR -> sinceDay("month({0}) * 32 + day({0})");
            case QUARTER -> sinceDay("(month({0}) - 1) % 3 * 32 + day({0})");
            case MONTH -> sinceDay("day({0})");
            case WEEK -> sinceDay(backwards ? "-isodow({0})" : "isodow({0})");
            case DAY -> NANOSECONDS_OF_DAY;
            default ->
                "(" + NANOSECONDS_OF_DAY + ") % " + TimeUnits.length(unit) * Ticks.perSecond(9 - TimeUnits.scale(unit));
        };
        return Terms.let(moment.local(), shown -> Terms.sql(INT64, withinUnit, shown, moment.nanoseconds()));
    }

    private static String sinceDay(String day) {
        return "(" + day + ") * 86400000000000 + " + NANOSECONDS_OF_DAY;
    }
}
