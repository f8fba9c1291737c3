package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import com.google.common.math.LongMath;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernel;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** Computes Decimals in a {@code long} where their digits fit one, which they nearly always do. */
public final class DecimalKernels {
    /** Stands for digits that do not fit. */
    public static final long TOO_LARGE = WideIntegerType.NOT_SMALL;

    public static final int MOST_DIGITS = 18;

    private DecimalKernels() {}

    /**
     * Takes one or two Decimals or integers.
     *
     * @param quick gives the result's digits from the arguments' digits, or {@link #TOO_LARGE}
     * @param exact computes the rows that have too many digits, and raises the errors
     */
    public static ColumnKernel of(DecimalType result, LongBinaryOperator quick, Kernel exact) {
        long limit = LongMath.pow(10, Math.min(result.storagePrecision(), MOST_DIGITS));
        return input -> {
            List<Column> arguments = input.columns();
            LongColumn left = digits(input.type(0), arguments.get(0));
            LongColumn right = arguments.size() > 1 ? digits(input.type(1), arguments.get(1)) : left;
            Column results = Column.of(result);
            for (int row = 0; row < input.rowCount(); row++) {
                long digits = isBelow(left.getLong(row), limit) && isBelow(right.getLong(row), limit)
                        ? quick.applyAsLong(left.getLong(row), right.getLong(row))
                        : TOO_LARGE;
                if (!isBelow(digits, limit)) {
                    results.append(exact.compute(boxed(arguments, row)));
                } else if (results instanceof Bits128Column narrow) {
                    narrow.add(digits >> 63, digits);
                } else {
                    results.append(new Bytes(WideIntegerType.INT256.encode(digits, true)));
                }
            }
            return results;
        };
    }

    /** The product, or {@link #TOO_LARGE}. */
    public static long times(long left, long right) {
        long product = left * right;
        return Math.multiplyHigh(left, right) == product >> 63 ? product : TOO_LARGE;
    }

    /** Moves the point by so many places to the right, or for a negative count to the left, which cuts digits off. */
    public static LongUnaryOperator movingPoint(int places) {
        if (Math.abs(places) > MOST_DIGITS) {
            return digits -> TOO_LARGE;
        }
        long factor = LongMath.pow(10, Math.abs(places));
        return places < 0 ? digits -> digits / factor : digits -> times(digits, factor);
    }

    private static boolean isBelow(long digits, long limit) {
        return digits > -limit && digits < limit;
    }

    private static LongColumn digits(Type type, Column column) {
        if (column instanceof Bits128Column wide) {
            long[] digits = new long[wide.size()];
            for (int row = 0; row < digits.length; row++) {
                digits[row] = wide.high(row) == wide.low(row) >> 63 ? wide.low(row) : TOO_LARGE;
            }
            return new LongColumn(digits);
        }
        if (column instanceof BytesColumn texts) {
            return LongColumn.of(
                    texts.size(),
                    row -> WideIntegerType.INT256.decodeSmall(texts.data(), texts.start(row), texts.end(row)));
        }
        LongColumn integers = (LongColumn) column;
        return type == UINT64
                ? LongColumn.of(integers.size(), row -> integers.getLong(row) < 0 ? TOO_LARGE : integers.getLong(row))
                : integers;
    }

    private static Object[] boxed(List<Column> arguments, int row) {
        return arguments.stream().map(argument -> argument.get(row)).toArray();
    }
}
