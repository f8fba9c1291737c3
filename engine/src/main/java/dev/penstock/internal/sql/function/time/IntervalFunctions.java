package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import dev.penstock.internal.base.error.DataException;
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
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Intervals, and the functions that add them. {@link TimeAddition} computes the sums. */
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
        return negated ? KernelTerms.map(INT64, count, value -> -value) : count;
    }

    private static Term asInt64(Term number) {
        if (number.type() != UINT64) {
            return Casts.to(INT64, number);
        }
        return KernelTerms.map(INT64, number, bits -> {
            if (bits < 0) {
                throw new DataException(DECIMAL_OVERFLOW, "A count that is added to a time must fit an Int64");
            }
            return bits;
        });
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
            sum = add(start(sum, null), (IntervalType) interval.type(), Terms.retypedKeepingConstant(interval, INT64));
        }
        return sum;
    }

    private static Term addCount(Term start, Term count) {
        return add(ZonedTerm.of(start), start.type().isDate() ? IntervalType.DAY : IntervalType.SECOND, count);
    }

    /** The count is an Int64. */
    static Term add(ZonedTerm start, IntervalType unit, Term count) {
        TimeAddition addition = TimeAddition.of(start, unit);
        return KernelTerms.combine(addition.type(), start.term(), count, addition.function());
    }

    private static Term between(Arguments arguments) {
        ZonedTerm end = ZonedTerm.of(arguments.get(0));
        ZonedTerm start = ZonedTerm.of(arguments.get(1));
        int scale = Math.max(end.scale(), start.scale());
        TimeReader ends = end.reader();
        TimeReader starts = start.reader();
        if (!end.isExtended() && !start.isExtended()) {
            return KernelTerms.combine(INT32, end.term(), start.term(), (to, from) -> INT32.wrap(to - from));
        }
        Term ticks = KernelTerms.combine(
                INT64,
                end.term(),
                start.term(),
                (to, from) -> Ticks.checkedSum(ends.ticks(to, scale), starts.ticks(from, scale), -1));
        return Terms.sql(
                new DecimalType(18, scale),
                "CAST({0} AS DECIMAL(19, 0)) * " + BigDecimal.valueOf(1, scale).toPlainString(),
                ticks);
    }
}
