package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.CANNOT_CONVERT_TYPE;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Casts to and from integers of 128 and 256 bits. Types are bare. */
final class WideCasts {
    private static final int LARGEST_FLOAT_BITS = 116;

    private WideCasts() {}

    static boolean applies(Type source, Type target) {
        return (source instanceof WideIntegerType && isCounterpart(target))
                || (target instanceof WideIntegerType && (isCounterpart(source) || NumberCasts.isCount(source)));
    }

    private static boolean isCounterpart(Type type) {
        return type.isNumber() || type.isWideNumber() || type == SimpleType.UUID || type == SimpleType.IPV6;
    }

    static Term to(Type target, Term term) {
        Type source = term.type();
        Function<Object, @Nullable Object> function = value -> {
            if (value instanceof Double number && !Double.isFinite(number)) {
                throw new DataException(
                        CANNOT_CONVERT_TYPE, "Cannot convert inf or nan to " + target + ". Use ifNotFinite");
            }
            return BoxedNumberConversions.box(
                    target,
                    value instanceof Double number
                            ? definedWhole(source, number, target)
                            : Types.scale(source) == 0
                                    ? BoxedNumberConversions.unscaled(source, value)
                                    : BoxedNumberConversions.exact(source, value)
                                            .toBigInteger());
        };
        boolean isQuick = target instanceof WideIntegerType && (source.isInteger() || source == FloatType.FLOAT64);
        return new Conversion(target, function, isQuick ? widening((WideIntegerType) target, function) : null).of(term);
    }

    /** Takes integers or Float64s, and leaves the floats beyond 64 bits to the function. */
    private static ColumnKernel widening(WideIntegerType target, Function<Object, @Nullable Object> function) {
        return input -> {
            Column values = input.column(0);
            boolean isSigned = input.type(0) != UINT64;
            byte[] text = new byte[input.rowCount() * target.longestText()];
            int[] starts = new int[input.rowCount() + 1];
            for (int row = 0; row < input.rowCount(); row++) {
                if (values instanceof DoubleColumn floats && !(Math.abs(floats.getDouble(row)) < 0x1p63)) {
                    Bytes large = (Bytes) requireNonNull(function.apply(floats.getDouble(row)));
                    System.arraycopy(large.array(), 0, text, starts[row], large.length());
                    starts[row + 1] = starts[row] + large.length();
                } else {
                    long number = values instanceof DoubleColumn floats
                            ? (long) floats.getDouble(row)
                            : ((LongColumn) values).getLong(row);
                    starts[row + 1] = target.encode(number, isSigned, text, starts[row]);
                }
            }
            return BytesColumn.of(text, starts);
        };
    }

    private static BigInteger definedWhole(Type source, double number, Type target) {
        boolean isUndefined = source == FLOAT32
                ? Math.abs(number) >= 0x1p63 || (number < 0 && number > -1)
                : Math.getExponent(number) >= LARGEST_FLOAT_BITS;
        if (isUndefined) {
            throw new DataException(
                    CANNOT_CONVERT_TYPE,
                    "The " + source + " " + number + " has no defined " + target + ". Convert it through a String");
        }
        return whole(number);
    }

    /** ClickHouse splits a large float by 2^64 - 1 in x87's 64 bits, which shows in the last digits. Beyond 2^116 it is taken exactly. */
    static BigInteger whole(double number) {
        BigInteger size = Math.abs(number) < 0x1p63
                ? BigInteger.valueOf((long) Math.abs(number))
                : new BigDecimal(Math.abs(number)).toBigInteger();
        if (size.bitLength() >= Long.SIZE && size.bitLength() <= LARGEST_FLOAT_BITS) {
            BigInteger high = size.divide(UINT64.maximum()).multiply(UINT64.maximum());
            BigDecimal unit = new BigDecimal(BigInteger.ONE.shiftLeft(Math.max(0, high.bitLength() - Long.SIZE)));
            BigInteger rounded = new BigDecimal(high)
                    .divide(unit, 0, RoundingMode.HALF_EVEN)
                    .multiply(unit)
                    .toBigInteger();
            size = size.add(high).subtract(rounded);
        }
        return number < 0 ? size.negate() : size;
    }
}
