package dev.penstock.internal.aggregate;

import static dev.penstock.internal.aggregate.AggregateRow.Operand.NUMBER;
import static dev.penstock.internal.aggregate.AggregateRow.Operand.NUMBER_OR_TIME;
import static dev.penstock.internal.aggregate.AggregateRow.Trait.ANY_CASE;
import static dev.penstock.internal.aggregate.AggregateRow.Trait.NEVER_NULL;
import static dev.penstock.internal.aggregate.AggregateRow.Trait.OPTIONAL;
import static dev.penstock.internal.aggregate.AggregateRow.aggregate;
import static dev.penstock.internal.error.ErrorCode.DECIMAL_OVERFLOW;
import static dev.penstock.internal.type.FloatType.FLOAT64;
import static dev.penstock.internal.type.IntegerType.INT64;
import static dev.penstock.internal.type.IntegerType.UINT64;
import static dev.penstock.internal.type.IntegerType.UINT8;

import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Term.Variable;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.DecimalType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.math.BigInteger;
import java.util.List;

/** Counts, sums and averages. A state is the count or the sum so far, or the two. */
final class SumAggregates {
    static final Aggregator COUNT =
            Aggregator.of((rows, arguments) -> rows.count(), SumAggregates::sum, count -> count);

    static final List<AggregateRow> ROWS = List.of(
            aggregate("count").with(ANY_CASE, OPTIONAL, NEVER_NULL).by(call -> COUNT),
            aggregate("sum").takes(NUMBER).with(ANY_CASE).by(call -> Aggregator.idempotent(SumAggregates::sum)),
            aggregate("sumWithOverflow").takes(NUMBER).by(call -> Aggregator.idempotent(SumAggregates::sumInType)),
            aggregate("sumKahan").takes(NUMBER).by(call -> Aggregator.idempotent(SumAggregates::compensatedSum)),
            aggregate("sumCount")
                    .takes(NUMBER)
                    .with(NEVER_NULL)
                    .by(call -> sumAndCount().andThen(state -> Terms.tuple(Values.elements(state)))),
            aggregate("avg").takes(NUMBER_OR_TIME).with(ANY_CASE).by(call -> average(call.type(0))),
            aggregate("avgWeighted").takes(NUMBER, NUMBER).by(call -> weightedAverage(call.type(1))));

    private SumAggregates() {}

    static Term sum(Group rows, Term value) {
        Type type = value.type();
        if (type instanceof DecimalType decimal) {
            return Values.orDefault(
                    rows.fold(new DecimalType(DecimalType.MAXIMUM_PRECISION, decimal.scale()), "sum", value));
        }
        return type.isInteger()
                ? wrappedSum(
                        rows,
                        value,
                        IntegerType.of(Long.SIZE, IntegerType.of(type).signed()))
                : Values.orDefault(rows.fold(FLOAT64, "sum", Values.toFloat64(value)));
    }

    static Term sumInType(Group rows, Term value) {
        Type type = value.type();
        if (type.isInteger()) {
            return wrappedSum(rows, value, IntegerType.of(type));
        }
        if (type.kind() == Kind.FLOAT) {
            return Values.toFloat(type, sum(rows, value));
        }
        return Terms.sql(
                type,
                "coalesce(TRY_CAST({0} AS {type}), {1})",
                sum(rows, value),
                Terms.failure(type, DECIMAL_OVERFLOW, "A sum does not fit " + type + ". Use a wider Decimal"));
    }

    /** DuckDB adds integers in 128 bits, of which ClickHouse keeps the low ones. */
    private static Term wrappedSum(Group rows, Term value, IntegerType type) {
        BigInteger mask = type.maximum().subtract(type.minimum());
        return Terms.sql(
                type,
                "((CAST(coalesce({0}, 0) AS HUGEINT) + %1$s) & %2$s) - %1$s"
                        .formatted(type.minimum().negate(), mask),
                rows.fold(new DecimalType(DecimalType.MAXIMUM_PRECISION, 0), "sum", addend(value)));
    }

    private static Term addend(Term value) {
        if (value instanceof Variable && value.type().bare() == UINT64) {
            // An Int64 of the same bits gives the same low bits, and DuckDB adds those over twice as fast.
            return Terms.sql(
                    INT64,
                    "CASE WHEN {0} <= CAST(" + Long.MAX_VALUE
                            + " AS UBIGINT) THEN CAST({0} AS BIGINT) ELSE -1 - CAST(~{0} AS BIGINT) END",
                    value);
        }
        return value.type() == SimpleType.BOOL ? Terms.sql(UINT8, "{0}", value) : value;
    }

    private static Term compensatedSum(Group rows, Term value) {
        return value.type().kind() == Kind.FLOAT
                ? Values.orDefault(rows.fold(FLOAT64, "kahan_sum", Values.toFloat64(value)))
                : sum(rows, value);
    }

    /** Merges states that are tuples of sums. */
    static Term sumElements(Group rows, Term state) {
        return Terms.tuple(
                (TupleType) state.type(),
                Values.elements(state).stream()
                        .map(element -> sum(rows, element))
                        .toList());
    }

    private static Aggregator sumAndCount() {
        return Aggregator.of(
                (rows, arguments) -> Values.record("sum count", sum(rows, arguments.get(0)), rows.count()),
                SumAggregates::sumElements,
                state -> state);
    }

    private static Aggregator average(Type type) {
        Aggregator average = sumAndCount().andThen(SumAggregates::quotient);
        if (type.isNumber()) {
            return average;
        }
        // The ticks of a few times can be beyond 64 bits together.
        Type wide = new DecimalType(DecimalType.MAXIMUM_PRECISION, 0);
        return average.reading(times ->
                        List.of(Terms.sql(wide, "{0}", Terms.java(INT64, time -> time[0], times.get(0)))))
                .andThen(ticks -> Terms.java(type, mean -> (long) Math.rint((Double) mean[0]), ticks));
    }

    private static Aggregator weightedAverage(Type weight) {
        return Aggregator.of(
                (rows, arguments) -> Values.record(
                        "sum weight",
                        sum(rows, weighted(arguments.get(0), arguments.get(1))),
                        sum(rows, weight.isInteger() ? arguments.get(1) : Values.toFloat64(arguments.get(1)))),
                SumAggregates::sumElements,
                SumAggregates::quotient);
    }

    /** ClickHouse multiplies in the type of an integer weight's sum, which cuts off the value's fraction and wraps. */
    private static Term weighted(Term value, Term weight) {
        if (!weight.type().isInteger()) {
            return Terms.sql(FLOAT64, "CAST({0} AS DOUBLE) * CAST({1} AS DOUBLE)", value, weight);
        }
        IntegerType type =
                IntegerType.of(Long.SIZE, IntegerType.of(weight.type()).signed());
        Term whole = value.type().isInteger()
                ? value
                : Terms.sql(INT64, "coalesce(TRY_CAST(trunc({0}) AS BIGINT), {1})", value, Constant.of(Long.MIN_VALUE));
        return Terms.java(type, values -> (Long) values[0] * (Long) values[1], whole, weight);
    }

    private static Term quotient(Term pair) {
        return Terms.sql(FLOAT64, "CAST({0} AS DOUBLE) / CAST({1} AS DOUBLE)", Values.elements(pair));
    }
}
