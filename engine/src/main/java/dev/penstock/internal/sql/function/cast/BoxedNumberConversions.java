package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.format.binary.FixedWidthValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Converts between boxed column values and the numbers or bytes that they stand for. Dates count days, and times count
 * seconds.
 */
public final class BoxedNumberConversions {
    /** One for each scale of a Decimal. */
    private static final double[] POWERS_OF_TEN = IntStream.rangeClosed(0, DecimalType.WIDE_PRECISION)
            .mapToDouble(exponent -> BigInteger.TEN.pow(exponent).doubleValue())
            .toArray();

    private BoxedNumberConversions() {}

    /** A float must be finite. */
    public static BigDecimal exact(Type type, Object value) {
        if (value instanceof Double number) {
            return new BigDecimal(number);
        }
        return new BigDecimal(unscaled(type, value), Types.scale(type));
    }

    /** The digits of any number but a float, without their point. */
    public static BigInteger unscaled(Type type, Object value) {
        if (value instanceof Long number) {
            return type == UINT64 ? UINT64.numberOf(number) : BigInteger.valueOf(number);
        }
        return UnscaledValues.of(type, value);
    }

    /** Boxes a whole number as any type of number, or as the bits of a UUID or an IPv6. Integers wrap around. */
    public static Object box(Type type, BigInteger number) {
        return switch (type.kind()) {
            case BOOL -> (long) Math.abs(number.signum());
            case INTEGER -> ((IntegerType) type).wrap(number.longValue());
            case WIDE_INTEGER -> UnscaledValues.box(type, number);
            case FLOAT -> type == FLOAT32 ? (double) number.floatValue() : number.doubleValue();
            case DECIMAL, WIDE_DECIMAL -> toDecimal((DecimalType) type, new BigDecimal(number));
            default -> WideIntegerType.INT128.wrap(number);
        };
    }

    /** The bytes of a value in ClickHouse's memory, which hashes and {@code reinterpret} read. The type is a bare scalar. */
    public static byte[] inMemory(Type type, Object value) {
        if (type instanceof WideIntegerType || type instanceof DecimalType) {
            BigInteger number = unscaled(type, value);
            ByteBuffer words = ByteBuffer.allocate(Math.max(Long.BYTES, FixedWidthValues.width(type)))
                    .order(ByteOrder.LITTLE_ENDIAN);
            while (words.hasRemaining()) {
                words.putLong(number.shiftRight(Byte.SIZE * words.position()).longValue());
            }
            return Arrays.copyOf(words.array(), FixedWidthValues.width(type));
        }
        if (value instanceof Bytes text) {
            return text.array();
        }
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        if (value instanceof BigInteger bits) {
            return bytes.order(type == SimpleType.UUID ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN)
                    .putLong(bits.shiftRight(Long.SIZE).longValue())
                    .putLong(bits.longValue())
                    .array();
        }
        if (value instanceof Double number) {
            bytes.putLong(
                    type == FLOAT32
                            ? Float.floatToRawIntBits(number.floatValue())
                            : Double.doubleToRawLongBits(number));
        } else {
            bytes.putLong((Long) value);
        }
        return Arrays.copyOf(
                bytes.array(), type instanceof AggregateFunctionType ? Long.BYTES : FixedWidthValues.width(type));
    }

    /** Rounds twice, as ClickHouse does: the digits, and then their quotient. */
    public static double toDouble(Type type, Object value) {
        return value instanceof Double number
                ? number
                : unscaled(type, value).doubleValue() / powerOfTen(Types.scale(type));
    }

    public static double powerOfTen(int exponent) {
        return exponent < POWERS_OF_TEN.length
                ? POWERS_OF_TEN[exponent]
                : BigInteger.TEN.pow(exponent).doubleValue();
    }

    /** Boxes a number as a Decimal, cutting off the digits beyond its scale. */
    public static Object toDecimal(DecimalType type, BigDecimal number) {
        BigDecimal cut = number.setScale(type.scale(), RoundingMode.DOWN);
        if (cut.precision() > type.storagePrecision()) {
            throw overflow(type, number);
        }
        return UnscaledValues.box(type, cut.unscaledValue());
    }

    static DataException overflow(Type type, Object number) {
        return new DataException(DECIMAL_OVERFLOW, type + " cannot hold " + number + ". Use a wider type");
    }
}
