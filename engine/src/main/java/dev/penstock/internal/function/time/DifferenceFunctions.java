package dev.penstock.internal.function.time;

import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.DATE_OR_TIME;
import static dev.penstock.internal.function.Parameter.TEXT;
import static dev.penstock.internal.type.IntegerType.INT64;
import static dev.penstock.internal.type.IntegerType.UINT16;
import static dev.penstock.internal.type.IntegerType.UINT32;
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
import static java.time.temporal.ChronoField.YEAR;

import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.IntervalType;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.TupleType;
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

    static final List<FunctionRow> ROWS = Stream.concat(
                    Stream.of(
                            scalar("dateDiff", "date_diff", "timestampDiff", "timestamp_diff")
                                    .with(ANY_CASE)
                                    .takes(TEXT, DATE_OR_TIME, DATE_OR_TIME)
                                    .optional(TEXT)
                                    .by(arguments -> boundaries(
                                            unit(arguments), Moment.of(arguments, 1, 3), Moment.of(arguments, 2, 3))),
                            scalar("age")
                                    .with(ANY_CASE)
                                    .takes(TEXT, DATE_OR_TIME, DATE_OR_TIME)
                                    .optional(TEXT)
                                    .by(arguments -> age(
                                            unit(arguments), Moment.of(arguments, 1, 3), Moment.of(arguments, 2, 3))),
                            scalar("timeDiff")
                                    .with(ANY_CASE)
                                    .takes(DATE_OR_TIME, DATE_OR_TIME)
                                    .by(arguments -> boundaries(
                                            IntervalType.SECOND,
                                            Moment.of(arguments.get(0)),
                                            Moment.of(arguments.get(1))))),
                    Arrays.stream(IntervalType.values())
                            .filter(unit -> Units.scale(unit) == 0)
                            .map(DifferenceFunctions::relative))
            .toList();

    private DifferenceFunctions() {}

    private static IntervalType unit(Arguments arguments) {
        String word = arguments.constantText(0);
        return IntervalType.abbreviated(word).orElseThrow(() -> Units.unknown(word));
    }

    private static FunctionRow relative(IntervalType unit) {
        return scalar("toRelative" + unit.unitName() + "Num")
                .takes(DATE_OR_TIME)
                .optional(TEXT)
                .by(arguments -> {
                    Moment moment = Moment.of(arguments, 0, 1);
                    Term number = number(unit, moment);
                    if (unit == IntervalType.HOUR && Roundings.hasWholeHours(moment.zone())) {
                        number = Terms.sql(
                                INT64,
                                "CASE WHEN {0} < 0 THEN {1} ELSE {0} END",
                                Ticks.periods(moment.instant(), Units.length(unit)),
                                number);
                    }
                    boolean hasShortCount = unit == IntervalType.DAY || unit == IntervalType.WEEK;
                    return Casts.to(
                            unit == IntervalType.YEAR ? UINT16 : UINT32,
                            moment.counted(hasShortCount ? UINT16 : UINT32, number));
                });
    }

    /** Grows by one wherever a unit starts. */
    private static Term number(IntervalType unit, Moment moment) {
        return switch (unit) {
            case YEAR, QUARTER -> Ticks.floorDiv(Roundings.months(moment), Units.length(unit));
            case MONTH -> Ticks.plus(Roundings.months(moment), Constant.of(1));
            case WEEK -> week(moment);
            case DAY -> moment.days();
            case HOUR -> {
                long offset = moment.zone().getRules().getOffset(Instant.EPOCH).getTotalSeconds();
                yield Ticks.floorDiv(Ticks.plus(moment.seconds(), Constant.of(Moment.DAY_SECONDS - offset)), 3600);
            }
            case MINUTE -> Ticks.periods(moment.instant(), 60);
            case SECOND ->
                moment.type() == SimpleType.DATE
                        ? Ticks.of(Casts.to(moment.dateTime(), moment.term()), 0)
                        : moment.seconds();
            case MILLISECOND, MICROSECOND, NANOSECOND -> moment.ticks(Units.scale(unit));
        };
    }

    /** ClickHouse rounds toward zero, but down for the times before its table of days. */
    private static Term week(Moment moment) {
        String early = moment.type().isDate() ? "" : " - CAST({1} < DATE '1900-01-03' - DATE '1970-01-01' AS INTEGER)";
        return Terms.sql(INT64, "({0} + 7) // 7" + early, Roundings.startOfWeek(moment, true), moment.days());
    }

    /** How many starts of a unit lie between two moments. */
    private static Term boundaries(IntervalType unit, Moment from, Moment to) {
        String sql =
                unit == IntervalType.NANOSECOND ? Casts.wrapping("(CAST({0} AS HUGEINT) - {1})", INT64) : "{0} - {1}";
        return Terms.sql(INT64, sql, number(unit, to), number(unit, from));
    }

    /** How many whole units lie between two moments. */
    static Term age(IntervalType unit, Moment from, Moment to) {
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
    private static Term fallsShort(IntervalType unit, Moment earlier, Moment later, boolean backwards) {
        Term isBehind =
                Terms.condition("{0} > {1}", progress(unit, earlier, backwards), progress(unit, later, backwards));
        if (unit != IntervalType.WEEK) {
            return isBehind;
        }
        return Terms.condition(
                "{0?} OR (hour({1}) = hour({2}) AND {3?})",
                isBehind, earlier.shown(), later.shown(), fallsShort(IntervalType.HOUR, earlier, later, backwards));
    }

    private static Term exactly(Moment moment) {
        return Terms.tuple(new TupleType(List.of(INT64, INT64)), List.of(moment.seconds(), moment.nanoseconds()));
    }

    /** A number that grows through a unit, and starts again with the next. Going back in time, ClickHouse takes the days of a week in reverse. */
    private static Term progress(IntervalType unit, Moment moment, boolean backwards) {
        String withinUnit = switch (unit) {
            case YEAR -> sinceDay("month({0}) * 32 + day({0})");
            case QUARTER -> sinceDay("(month({0}) - 1) % 3 * 32 + day({0})");
            case MONTH -> sinceDay("day({0})");
            case WEEK -> sinceDay(backwards ? "-isodow({0})" : "isodow({0})");
            case DAY -> NANOSECONDS_OF_DAY;
            default -> "(" + NANOSECONDS_OF_DAY + ") % " + Units.length(unit) * Ticks.perSecond(9 - Units.scale(unit));
        };
        return Terms.let(moment.shown(), shown -> Terms.sql(INT64, withinUnit, shown, moment.nanoseconds()));
    }

    private static String sinceDay(String day) {
        return "(" + day + ") * 86400000000000 + " + NANOSECONDS_OF_DAY;
    }
}
