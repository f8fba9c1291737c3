package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.CANNOT_CONVERT_TYPE;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.plan.Term;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Casts to and from integers of 128 and 256 bits. Types are bare. */
final class WideCasts {
    private static final int LARGEST_FLOAT_BITS = 116;

    private WideCasts() {}

    static boolean applies(Type source, Type target) {
        return (source instanceof WideIntegerType && isCounterpart(target))
                || (target instanceof WideIntegerType && (isCounterpart(source) || NumberCasts.isCount(source)));
    }

    private static boolean isCounterpart(Type type) {
        return type.isNumber() || type instanceof WideIntegerType || type == SimpleType.UUID || type == SimpleType.IPV6;
    }

    static Term to(Type target, Term term) {
        Type source = term.type();
        return new Conversion(target, value -> {
                    if (value instanceof Double number && !Double.isFinite(number)) {
                        throw new DataException(
                                CANNOT_CONVERT_TYPE, "Cannot convert inf or nan to " + target + ". Use ifNotFinite");
                    }
                    return NumberValues.box(
                            target,
                            value instanceof Double number
                                    ? whole(source, number, target)
                                    : Types.scale(source) == 0
                                            ? NumberValues.unscaled(source, value)
                                            : NumberValues.exact(source, value).toBigInteger());
                })
                .of(term);
    }

    /** ClickHouse splits a large float by 2^64 - 1 in x87's 64 bits, which shows in the last digits. */
    private static BigInteger whole(Type source, double number, Type target) {
        BigInteger size = Math.abs(number) < 0x1p63
                ? BigInteger.valueOf((long) Math.abs(number))
                : new BigDecimal(Math.abs(number)).toBigInteger();
        boolean isUndefined = source == FLOAT32
                ? size.bitLength() >= Long.SIZE || (number < 0 && number > -1)
                : size.bitLength() > LARGEST_FLOAT_BITS;
        if (isUndefined) {
            throw new DataException(
                    CANNOT_CONVERT_TYPE,
                    "The " + source + " " + number + " has no defined " + target + ". Convert it through a String");
        }
        if (size.bitLength() >= Long.SIZE) {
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
