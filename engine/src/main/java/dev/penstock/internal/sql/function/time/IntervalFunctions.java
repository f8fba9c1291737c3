package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Intervals, and adding them. Days and longer units keep what clocks show, while shorter ones count real time. */
final class IntervalFunctions {
    static final ParameterType INTERVAL = new ParameterType("Interval", IntervalType.class::isInstance);

    private static final ParameterType INTERVALS = new ParameterType(
            "Interval or Tuple of them",
            type -> type instanceof TupleType tuple
                    ? tuple.elements().stream().allMatch(INTERVAL.accepts())
                    : type instanceof IntervalType);
    private static final ParameterType COUNT =
            new ParameterType("Number", type -> type.isInteger() || type.kind() == TypeKind.FLOAT);
    private static final ParameterType COUNT_OR_TEXT = new ParameterType(
            "Number or String", ParameterType.NUMBER.accepts().or(Type::isText).or(INTERVAL.accepts()));
    private static final ParameterType START =
            new ParameterType("Date, DateTime or String", DATE_OR_TIME.accepts().or(type -> type == SimpleType.STRING));
    private static final ParameterType PLAIN_DATE = new ParameterType("Date", type -> type == DATE);

    /** Adding more than this leaves the years of four digits, wherever it starts. */
    private static final long MOST_MONTHS = 120_000;

    private static final String TOO_LONG = "At most 10,000 years can be added to a date or a time";

    static final List<FunctionDefinition> ROWS = Stream.of(
                    Arrays.stream(IntervalType.values()).flatMap(IntervalFunctions::ofUnit),
                    signed("plus", "add", false),
                    signed("minus", "subtract", true),
                    Stream.of(
                            scalar("toInterval")
                                    .takes(COUNT, TEXT)
                                    .by(arguments -> interval(TimeUnits.namedBy(arguments, 1), arguments.get(0))),
                            scalar("negate").takes(INTERVALS).by(arguments -> joined(parts(arguments.get(0), true))),
                            scalar("plus")
                                    .takes(INTERVALS, START)
                                    .by(arguments -> addAll(arguments.get(1), parts(arguments.get(0), false))),
                            scalar("plus")
                                    .takes(COUNT, DATE_OR_TIME)
                                    .by(arguments -> addCount(arguments.get(1), count(arguments.get(0), false))),
                            scalar("minus").takes(PLAIN_DATE, PLAIN_DATE).sql(INT32, "{0} - {1}"),
                            scalar("minus").takes(TIME, TIME).by(IntervalFunctions::between)))
            .flatMap(rows -> rows)
            .toList();

    private IntervalFunctions() {}

    private static Stream<FunctionDefinition> ofUnit(IntervalType unit) {
        return Stream.of(
                scalar("to" + unit).takes(COUNT_OR_TEXT).by(arguments -> interval(unit, arguments.get(0))),
                adding("add", unit, false),
                adding("subtract", unit, true));
    }

    private static FunctionDefinition adding(String verb, IntervalType unit, boolean negated) {
        return scalar(verb + unit.unitName() + "s")
                .takes(START, COUNT)
                .optional(TEXT)
                .by(arguments -> {
                    ZonedTerm.refuseZoneOfDate(arguments, 2);
                    return add(
                            start(arguments.get(0), ZonedTerm.zoneAt(arguments, 2)),
                            unit,
                            count(arguments.get(1), negated));
                });
    }

    private static Stream<FunctionDefinition> signed(String operator, String verb, boolean negated) {
        FunctionBinder toTime = arguments -> addAll(arguments.get(0), parts(arguments.get(1), negated));
        FunctionBinder toIntervals = arguments -> sum(parts(arguments.get(0), false), parts(arguments.get(1), negated));
        return Stream.of(
                scalar(operator).takes(START, INTERVALS).by(toTime),
                scalar(verb + "TupleOfIntervals").takes(START, INTERVALS).by(toTime),
                scalar(verb.substring(0, 3) + "Date")
                        .with(ANY_CASE)
                        .takes(START, INTERVAL)
                        .by(toTime),
                scalar(operator).takes(INTERVALS, INTERVAL).by(toIntervals),
                scalar(operator)
                        .takes(DATE_OR_TIME, COUNT)
                        .by(arguments -> addCount(arguments.get(0), count(arguments.get(1), negated))));
    }

    private static Term interval(IntervalType unit, Term count) {
        return count.type() instanceof IntervalType
                ? Casts.to(unit, count)
                : Terms.retypedKeepingConstant(Casts.to(INT64, count), unit);
    }

    private static Term count(Term number, boolean negated) {
        Term count =
                number.type() instanceof IntervalType ? Terms.retypedKeepingConstant(number, INT64) : asInt64(number);
        if (!negated) {
            return count;
        }
        return count instanceof Constant constant
                ? Constant.of(-(Long) requireNonNull(constant.value()))
                : Terms.sql(INT64, "CASE WHEN {0} = {1} THEN {0} ELSE -{0} END", count, Constant.of(Long.MIN_VALUE));
    }

    private static Term asInt64(Term number) {
        if (number.type() != UINT64) {
            return Casts.to(INT64, number);
        }
        Term failure = Terms.failure(INT64, DECIMAL_OVERFLOW, "A count that is added to a time must fit an Int64");
        return Terms.sql(
                INT64, "CASE WHEN {0} > " + Long.MAX_VALUE + " THEN {1} ELSE CAST({0} AS BIGINT) END", number, failure);
    }

    /** The intervals of a tuple, or the one that a term is. */
    private static List<Term> parts(Term intervals, boolean negated) {
        Stream<Term> parts = intervals.type() instanceof TupleType tuple
                ? IntStream.range(0, tuple.elements().size()).mapToObj(i -> Terms.element(intervals, i))
                : Stream.of(intervals);
        return parts.map(part -> Terms.retypedKeepingConstant(count(part, negated), part.type()))
                .toList();
    }

    private static Term joined(List<Term> parts) {
        return parts.size() == 1 ? parts.get(0) : Terms.tuple(parts);
    }

    /** Only neighbours of one unit become one, since the order of different units matters. */
    private static Term sum(List<Term> left, List<Term> right) {
        List<Term> parts = new ArrayList<>(left);
        for (Term part : right) {
            int last = parts.size() - 1;
            if (parts.get(last).type().equals(part.type())) {
                parts.set(last, Terms.sql(part.type(), "{0} + {1}", parts.get(last), part));
            } else {
                parts.add(part);
            }
        }
        return joined(parts);
    }

    private static ZonedTerm start(Term term, @Nullable ZoneId zone) {
        if (term.type().isText()) {
            return ZonedTerm.of(Casts.to(new DateTime64Type(3, zone), term));
        }
        return zone == null ? ZonedTerm.of(term) : new ZonedTerm(term, zone);
    }

    private static Term addAll(Term start, List<Term> intervals) {
        Term sum = start;
        for (Term interval : intervals) {
            sum = Terms.let(
                    sum,
                    value -> add(
                            start(value, null),
                            (IntervalType) interval.type(),
                            Terms.retypedKeepingConstant(interval, INT64)));
        }
        return sum;
    }

    private static Term addCount(Term start, Term count) {
        return add(ZonedTerm.of(start), start.type().isDate() ? IntervalType.DAY : IntervalType.SECOND, count);
    }

    /** The count is an Int64. */
    static Term add(ZonedTerm start, IntervalType unit, Term count) {
        if (TimeUnits.isWithinDay(unit)) {
            return addTime(start, unit, count);
        }
        long length = TimeUnits.length(unit);
        if (unit.countsMonths()) {
            Term months = Ticks.times(Ticks.within(count, MOST_MONTHS / length, TOO_LONG), length);
            Term sum = Terms.let(
                    start.local(),
                    shown -> Terms.sql(
                            ZonedTerm.LOCAL_TYPE,
                            "{0} + to_months(CAST({1} AS INTEGER))",
                            shown,
                            unit == IntervalType.YEAR ? withinCalendar(shown, months) : months));
            return showing(start, start.isExtended() ? sum : Terms.let(sum, IntervalFunctions::before2300), true);
        }
        if (start.type() == DATE) {
            return Ticks.toDate(DATE, wrappingSum(start.days(), count, length));
        }
        Term days = Ticks.times(Ticks.within(count, (Ticks.LAST_DAY - Ticks.FIRST_DAY) / length, TOO_LONG), length);
        if (start.type().isDateTime() && start.isUtc()) {
            return addTicks(start, start.scale(), days, ZonedTerm.DAY_SECONDS * Ticks.perSecond(start.scale()));
        }
        return showing(
                start,
                Terms.sql(ZonedTerm.LOCAL_TYPE, "{0} + to_days(CAST({1} AS INTEGER))", start.local(), days),
                false);
    }

    /** Years stop at four digits, and keep the month and the day there. */
    private static Term withinCalendar(Term shown, Term months) {
        return Terms.sql(INT64, "least(greatest({1}, -12 * year({0})), 12 * (9999 - year({0})))", shown, months);
    }

    /** Months take a Date or a DateTime to the end of 2299 at most, and it wraps around from there. */
    private static Term before2300(Term shown) {
        return Terms.sql(
                ZonedTerm.LOCAL_TYPE,
                "CASE WHEN {0} >= TIMESTAMP '2300-01-01' THEN DATE '2299-12-31' + CAST({0} AS TIME) ELSE {0} END",
                shown);
    }

    /** The value of the start's type at which calendars and clocks show a TIMESTAMP. */
    private static Term showing(ZonedTerm start, Term shown, boolean stopsAt1970) {
        UnaryOperator<Term> limit = stopsAt1970 && !start.isExtended() ? Ticks::notNegative : UnaryOperator.identity();
        if (start.type().isDate()) {
            return Ticks.toDate(start.type(), limit.apply(Ticks.days(Terms.sql(DATE32, "{0}", shown))));
        }
        Term instant = start.instantOfLocal(shown);
        if (!start.isExtended()) {
            return Ticks.toTime(start.dateTime(), limit.apply(Ticks.of(instant, 0)));
        }
        int scale = start.scale();
        Term ticks = scale <= 6
                ? Ticks.of(instant, scale)
                : Ticks.checkedSum(
                        Terms.sql(INT64, "{0} % 1000 // " + Ticks.perSecond(9 - scale), start.nanoseconds()),
                        Ticks.of(instant, 6),
                        Ticks.perSecond(scale - 6));
        return Ticks.toTime(start.dateTime64(scale), ticks);
    }

    private static Term addTime(ZonedTerm start, IntervalType unit, Term count) {
        if (start.type().isDate() && TimeUnits.scale(unit) > 0) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT, "Cannot add an " + unit + " to a date. Convert it with toDateTime64");
        }
        int scale = Math.max(start.type() == DATE32 ? 3 : start.scale(), TimeUnits.scale(unit));
        return addTicks(start, scale, count, TimeUnits.length(unit) * Ticks.perSecond(scale - TimeUnits.scale(unit)));
    }

    private static Term addTicks(ZonedTerm start, int scale, Term count, long ticksEach) {
        return scale == 0 && !start.isExtended()
                ? Ticks.toTime(start.dateTime(), wrappingSum(start.seconds(), count, ticksEach))
                : Ticks.toTime(start.dateTime64(scale), Ticks.checkedSum(start.ticks(scale), count, ticksEach));
    }

    /** Right in its low 32 bits, which are all that a Date or a DateTime keeps. */
    private static Term wrappingSum(Term start, Term count, long each) {
        return Terms.sql(INT64, "{0} + ({1} & 4294967295) * " + each, start, count);
    }

    private static Term between(Arguments arguments) {
        ZonedTerm end = ZonedTerm.of(arguments.get(0));
        ZonedTerm start = ZonedTerm.of(arguments.get(1));
        int scale = Math.max(end.scale(), start.scale());
        Term ticks = Ticks.checkedSum(end.ticks(scale), start.ticks(scale), -1);
        if (!end.isExtended() && !start.isExtended()) {
            return Casts.to(INT32, ticks);
        }
        return Terms.sql(
                new DecimalType(18, scale),
                "CAST({0} AS DECIMAL(19, 0)) * " + BigDecimal.valueOf(1, scale).toPlainString(),
                ticks);
    }
}
