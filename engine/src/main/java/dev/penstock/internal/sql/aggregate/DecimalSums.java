package dev.penstock.internal.sql.aggregate;

import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.StateTerms;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * Sums Decimals. Where DuckDB's sum cannot hold the values or their total, it sums pieces of each value, and a kernel puts
 * those sums together. So it works wherever DuckDB's own sum does, as over a window.
 */
final class DecimalSums {
    /** Ten billion values of so many digits have a sum of 38 digits, beyond which DuckDB's fails. */
    private static final int SAFE_DIGITS = 28;

    private static final int DECIMAL128_BITS = 128;

    /** Those of the text of an Int256, which follow its sign. */
    private static final int DIGITS = 78;

    private static final int GROUP_DIGITS = 16;
    private static final int GROUPS = 5;
    private static final BigInteger GROUP_BASE = BigInteger.TEN.pow(GROUP_DIGITS);
    private static final BigInteger WIDE_LIMIT = BigInteger.TEN.pow(DecimalType.WIDE_PRECISION);
    private static final DecimalType PIECE_SUM = new DecimalType(DecimalType.MAXIMUM_PRECISION, 0);

    private DecimalSums() {}

    static Term sum(AggregatedRows rows, Term value) {
        DecimalType type = (DecimalType) value.type();
        if (type.isWide()) {
            return ofWide(rows, value);
        }
        DecimalType result = new DecimalType(DecimalType.MAXIMUM_PRECISION, type.scale());
        return type.precision() <= SAFE_DIGITS
                ? StateTerms.orDefault(rows.fold(result, "sum", value))
                : inHalves(rows, value, result);
    }

    /** Rounds twice, as ClickHouse does: the digits, and then their quotient. DuckDB agrees while a float holds the digits. */
    static Term toFloat64(Term sum) {
        Type type = sum.type();
        double one = BigInteger.TEN.pow(Types.scale(type)).doubleValue();
        Term exact = Terms.java(
                FloatType.FLOAT64, values -> UnscaledValues.of(type, values[0]).doubleValue() / one, sum);
        return type.isWideNumber()
                ? exact
                : Terms.sql(
                        FloatType.FLOAT64,
                        "CASE WHEN abs(CAST({0} AS DOUBLE)) < " + 0x1p52 / one
                                + " THEN CAST({0} AS DOUBLE) ELSE {1} END",
                        sum,
                        exact);
    }

    /** As in ClickHouse, the sum may use all 128 bits. Only the values that are large are cut into halves of 64 bits. */
    private static Term inHalves(AggregatedRows rows, Term value, DecimalType result) {
        BigInteger limit = BigInteger.TEN.pow(SAFE_DIGITS);
        Term isSmall = Terms.condition(
                "{0} BETWEEN {1} AND {2}", value, new Constant(result, limit.negate()), new Constant(result, limit));
        Term low = Terms.kernel(
                result,
                input -> new Bits128Column(
                        new LongColumn(new long[input.rowCount()]),
                        LongColumn.of(input.rowCount(), input.bits128(0)::low)),
                value);
        Term high = Terms.kernel(
                IntegerType.INT64, input -> LongColumn.of(input.rowCount(), input.bits128(0)::high), value);
        Term lows = rows.fold(
                result, "sum", Terms.sql(result, "CASE WHEN {0?} THEN {1} ELSE {2} END", isSmall, value, low));
        Term highs = rows.fold(
                PIECE_SUM, "sum", Terms.sql(IntegerType.INT64, "CASE WHEN {0?} THEN NULL ELSE {1} END", isSmall, high));
        Kernel join = sums -> {
            BigInteger total = ((BigInteger) sums[1]).shiftLeft(Long.SIZE).add((BigInteger) sums[0]);
            if (total.bitLength() >= DECIMAL128_BITS) {
                throw new DataException(
                        DECIMAL_OVERFLOW, "A sum does not fit " + result + ". Convert the values with toDecimal256");
            }
            return total;
        };
        return StateTerms.orDefault(Terms.sql(
                result,
                "CASE WHEN {1} IS NULL THEN {0} ELSE {2} END",
                lows,
                highs,
                Terms.java(result, join, lows, highs)));
    }

    /** The pieces are groups of digits of the text that holds a value. */
    private static Term ofWide(AggregatedRows rows, Term value) {
        DecimalType result = new DecimalType(DecimalType.WIDE_PRECISION, Types.scale(value.type()));
        Term[] sums = IntStream.range(0, GROUPS)
                .mapToObj(index -> StateTerms.orDefault(rows.fold(PIECE_SUM, "sum", group(value, index))))
                .toArray(Term[]::new);
        return Terms.java(
                result,
                values -> {
                    BigInteger total = BigInteger.ZERO;
                    for (Object sum : values) {
                        total = total.multiply(GROUP_BASE).add((BigInteger) sum);
                    }
                    if (total.abs().compareTo(WIDE_LIMIT) >= 0) {
                        throw new DataException(
                                DECIMAL_OVERFLOW, "A sum does not fit " + result + ". Use a smaller scale");
                    }
                    return UnscaledValues.box(result, total);
                },
                sums);
    }

    /** The first group is the highest. A negative number is held as its complement, which that group makes up for. */
    private static Term group(Term value, int index) {
        int end = GROUP_DIGITS * (GROUPS - 1 - index);
        int length = Math.min(GROUP_DIGITS, DIGITS - end);
        String digits = "CAST(substr({0}, -%d, %d) AS BIGINT)".formatted(end + length, length);
        String complement = " - CASE WHEN starts_with({0}, '-') THEN " + BigInteger.TEN.pow(length) + " ELSE 0 END";
        return Terms.sql(IntegerType.INT64, index == 0 ? digits + complement : digits, value);
    }
}
