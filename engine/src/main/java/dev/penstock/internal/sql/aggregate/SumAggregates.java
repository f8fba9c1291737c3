package dev.penstock.internal.sql.aggregate;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.ADDEND;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.ADDEND_OR_TIME;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Operand.NUMBER;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.ANY_CASE;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.NEVER_NULL;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.Trait.OPTIONAL;
import static dev.penstock.internal.sql.aggregate.AggregateDefinition.aggregate;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.Aggregator;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.List;

/** Counts, sums and averages. A state is the count or the sum so far, or the two. */
final class SumAggregates {
    static final Aggregator COUNT =
            Aggregator.of((rows, arguments) -> rows.count(), SumAggregates::sum, count -> count);

    static final List<AggregateDefinition> ROWS = List.of(
            aggregate("count").with(ANY_CASE, OPTIONAL, NEVER_NULL).by(call -> COUNT),
            aggregate("sum").takes(ADDEND).with(ANY_CASE).by(call -> Aggregator.idempotent(SumAggregates::sum)),
            aggregate("sumWithOverflow").takes(ADDEND).by(call -> Aggregator.idempotent(SumAggregates::sumInType)),
            aggregate("sumKahan").takes(ADDEND).by(call -> Aggregator.idempotent(SumAggregates::compensatedSum)),
            aggregate("sumCount")
                    .takes(ADDEND)
                    .with(NEVER_NULL)
                    .by(call -> sumAndCount().andThen(state -> Terms.tuple(StateTerms.elements(state)))),
            aggregate("avg").takes(ADDEND_OR_TIME).with(ANY_CASE).by(call -> average(call.type(0))),
            aggregate("avgWeighted").takes(NUMBER, NUMBER).by(call -> weightedAverage(call.type(1))));

    private SumAggregates() {}

    static Term sum(AggregatedRows rows, Term value) {
        Type type = value.type();
        if (type.isDecimal()) {
            return DecimalSums.sum(rows, value);
        }
        return type.isInteger()
                ? wrappedSum(
                        rows,
                        value,
                        IntegerType.of(Long.SIZE, IntegerType.of(type).signed()))
                : StateTerms.orDefault(rows.fold(FLOAT64, "sum", StateTerms.toFloat64(value)));
    }

    /** The sum of the integers in one array, which wraps. */
    static Term ofElements(Type sum, Term array) {
        ColumnKernel kernel = input -> {
            ArrayColumn arrays = input.arrays(0);
            LongColumn addends = (LongColumn) arrays.elements();
            return LongColumn.of(arrays.size(), row -> {
                long total = 0;
                for (int i = arrays.start(row); i < arrays.end(row); i++) {
                    total += addends.getLong(i);
                }
                return total;
            });
        };
        return Terms.kernel(sum, kernel, array);
    }

    static Term sumInType(AggregatedRows rows, Term value) {
        Type type = value.type();
        if (type.isInteger()) {
            return wrappedSum(rows, value, IntegerType.of(type));
        }
        if (type.kind() == TypeKind.WIDE_DECIMAL) {
            return sum(rows, value);
        }
        if (type.kind() == TypeKind.FLOAT) {
            return StateTerms.toFloat(type, sum(rows, value));
        }
        return Terms.sql(
                type,
                "coalesce(TRY_CAST({0} AS {type}), {1})",
                sum(rows, value),
                Terms.failure(type, DECIMAL_OVERFLOW, "A sum does not fit " + type + ". Use a wider Decimal"));
    }

    /** DuckDB adds integers in 128 bits, of which ClickHouse keeps the low ones. */
    private static Term wrappedSum(AggregatedRows rows, Term value, IntegerType type) {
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

    private static Term compensatedSum(AggregatedRows rows, Term value) {
        return value.type().kind() == TypeKind.FLOAT
                ? StateTerms.orDefault(rows.fold(FLOAT64, "kahan_sum", StateTerms.toFloat64(value)))
                : sum(rows, value);
    }

    /** Merges states that are tuples of sums. */
    static Term sumElements(AggregatedRows rows, Term state) {
        return Terms.tuple(
                (TupleType) state.type(),
                StateTerms.elements(state).stream()
                        .map(element -> sum(rows, element))
                        .toList());
    }

    private static Aggregator sumAndCount() {
        return Aggregator.of(
                (rows, arguments) -> StateTerms.record("sum count", sum(rows, arguments.get(0)), rows.count()),
                SumAggregates::sumElements,
                state -> state);
    }

    private static Aggregator average(Type type) {
        Aggregator average = sumAndCount().andThen(SumAggregates::quotient);
        if (type.isNumber() || type.isDecimal()) {
            return average;
        }
        // The ticks of a few times can be beyond 64 bits together.
        Type wide = new DecimalType(DecimalType.MAXIMUM_PRECISION, 0);
        return average.mapArguments(times ->
                        List.of(Terms.sql(wide, "{0}", Terms.kernel(INT64, input -> input.column(0), times.get(0)))))
                .andThen(ticks -> Terms.kernel(type, Kernels.doubleToLong(mean -> (long) Math.rint(mean)), ticks));
    }

    private static Aggregator weightedAverage(Type weight) {
        return Aggregator.of(
                (rows, arguments) -> StateTerms.record(
                        "sum weight",
                        sum(rows, weighted(arguments.get(0), arguments.get(1))),
                        sum(rows, weight.isInteger() ? arguments.get(1) : StateTerms.toFloat64(arguments.get(1)))),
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
        return Terms.kernel(type, Kernels.longsToLong((left, right) -> left * right), whole, weight);
    }

    private static Term quotient(Term pair) {
        return Terms.sql(
                FLOAT64,
                "{0} / {1}",
                StateTerms.elements(pair).stream()
                        .map(number -> number.type().isDecimal()
                                ? DecimalSums.toFloat64(number)
                                : StateTerms.toFloat64(number))
                        .toList());
    }
}
