package dev.penstock.internal.sql.aggregate.quantile;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.primitives.UnsignedLong;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The methods of computing a quantile from sorted values. Each follows ClickHouse's arithmetic, so that it rounds the
 * same way.
 */
public final class QuantileMethods {
    private QuantileMethods() {}

    public static Term high(Term sorted, double level) {
        return element(sorted, index(sorted, level, "least(floor({1} * len({0})), len({0}) - 1)"));
    }

    public static Term low(Term sorted, double level) {
        return level == 0.5 ? element(sorted, index(sorted, level, "(len({0}) - 1) // 2")) : high(sorted, level);
    }

    public static Term nearestRank(Term sorted, double level) {
        Term value = ListTerms.get(sorted, index(sorted, level, "greatest(ceil({1} * len({0})), 1) - 1"));
        return orEmpty(sorted, value.type().isNumber() ? StateTerms.toFloat(FLOAT32, value) : value);
    }

    public static Term interpolated(Term sorted, double level) {
        Type type = ListTerms.elementType(sorted);
        boolean keepsType = !type.isInteger() && type.kind() != TypeKind.FLOAT;
        return between(
                sorted,
                index(sorted, level, "{1} * (len({0}) - 1)"),
                operands -> keepsType
                        ? Terms.java(type, QuantileMethods::interpolateTicks, operands.toArray(Term[]::new))
                        : Terms.sql(
                                FLOAT64,
                                "CAST({0} AS DOUBLE) * (floor({2}) + 1 - {2}) + CAST({1} AS DOUBLE) * ({2} - floor({2}))",
                                operands));
    }

    private static Object interpolateTicks(Object[] operands) {
        double index = (Double) operands[2];
        double floor = Math.floor(index);
        double ticks = ((Number) operands[0]).doubleValue() * (floor + 1 - index)
                + ((Number) operands[1]).doubleValue() * (index - floor);
        return operands[0] instanceof BigInteger ? new BigDecimal(ticks).toBigInteger() : (Object) (long) ticks;
    }

    public static Term inclusive(Term sorted, double level) {
        return between(sorted, index(sorted, level, "{1} * (len({0}) - 1) + 1 - 1"), QuantileMethods::linear);
    }

    public static Term exclusive(Term sorted, double level) {
        if (level == 0 || level == 1) {
            throw new PenstockException(BAD_ARGUMENTS, "The level of an exclusive quantile cannot be 0 or 1");
        }
        return between(
                sorted,
                index(sorted, level, "least(greatest({1} * (len({0}) + 1), 1), len({0})) - 1"),
                QuantileMethods::linear);
    }

    private static Term linear(List<Term> operands) {
        return Terms.sql(
                FLOAT64,
                "CAST({0} AS DOUBLE) + ({2} - floor({2})) * (CAST({1} AS DOUBLE) - CAST({0} AS DOUBLE))",
                operands);
    }

    /** The blend gets the values on either side of an index that has a fraction, and then that index. */
    private static Term between(Term sorted, Term index, Function<List<Term>, Term> blend) {
        Term left = ListTerms.get(sorted, Terms.sql(INT64, "floor({0})", index));
        Term right = ListTerms.get(sorted, Terms.sql(INT64, "floor({0}) + 1", index));
        Term blended = blend.apply(List.of(left, right, index));
        return orEmpty(sorted, Terms.sql(blended.type(), "coalesce({0}, CAST({1} AS {type}))", blended, left));
    }

    public static Term weighted(Term entries, double level) {
        return byWeight(entries, total -> Math.ceil(level * total));
    }

    /** A value of no weight does not count. */
    public static Term timing(Term given, double level) {
        return StateTerms.let(ListTerms.filter(given, ListTerms::value), entries -> {
            Term value = byWeight(entries, total -> Math.min(Math.floor(level * total) + 1, total));
            return orEmpty(entries, Terms.sql(FLOAT32, "{0}", value));
        });
    }

    /** The first value at which the weights so far reach a threshold, which depends on their total. */
    private static Term byWeight(Term entries, DoubleUnaryOperator threshold) {
        ColumnKernel position = input -> {
            ArrayColumn weights = input.arrays(0);
            return LongColumn.of(
                    input.rowCount(),
                    row -> reaching((LongColumn) weights.elements(), weights.start(row), weights.end(row), threshold));
        };
        Term index = Terms.kernel(INT64, position, Terms.mapElements(entries, ListTerms::value));
        return orEmpty(entries, ListTerms.key(ListTerms.get(entries, index)));
    }

    /** How many of a range of UInt64 weights come before the one at which they reach the threshold. */
    static int reaching(LongColumn weights, int from, int to, DoubleUnaryOperator threshold) {
        IntToDoubleFunction weight =
                at -> UnsignedLong.fromLongBits(weights.getLong(at)).doubleValue();
        double remaining = threshold.applyAsDouble(
                IntStream.range(from, to).mapToDouble(weight).sum());
        int at = from;
        while (at < to - 1 && remaining > weight.applyAsDouble(at)) {
            remaining -= weight.applyAsDouble(at++);
        }
        return at - from;
    }

    private static Term index(Term sorted, double level, String sql) {
        return Terms.sql(FLOAT64, sql, sorted, new Constant(FLOAT64, level));
    }

    private static Term element(Term sorted, Term index) {
        return orEmpty(sorted, ListTerms.get(sorted, index));
    }

    static Term orEmpty(Term sorted, Term value) {
        Type type = value.type();
        return StateTerms.unlessZero(
                ListTerms.size(sorted),
                value,
                type.kind() == TypeKind.FLOAT ? new Constant(type, Double.NaN) : Constant.defaultOf(type));
    }
}
