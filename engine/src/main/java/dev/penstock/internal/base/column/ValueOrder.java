package dev.penstock.internal.base.column;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.UUID;

/** The order in which queries compare boxed values. Types are bare, and no value is NULL or nan. */
public final class ValueOrder {
    private ValueOrder() {}

    public static boolean supports(Type type) {
        return switch (type.kind()) {
            case BOOL,
                    INTEGER,
                    WIDE_INTEGER,
                    WIDE_DECIMAL,
                    FLOAT,
                    DECIMAL,
                    STRING,
                    FIXED_STRING,
                    UUID,
                    IPV4,
                    IPV6,
                    ENUM -> true;
            default -> type.isDate() || type.isDateTime();
        };
    }

    /** The two zeros of a float are equal. A UUID goes by its second half first. */
    public static int compare(Type type, Object left, Object right) {
        if (left instanceof Long number) {
            return type == IntegerType.UINT64
                    ? Long.compareUnsigned(number, (Long) right)
                    : Long.compare(number, (Long) right);
        }
        if (left instanceof Double number) {
            return Double.compare(number + 0.0, (Double) right + 0.0);
        }
        if (left instanceof Bytes text) {
            return Arrays.compareUnsigned(escaped(text), escaped((Bytes) right));
        }
        BigInteger first = (BigInteger) left;
        BigInteger second = (BigInteger) right;
        if (type.kind() == TypeKind.DECIMAL) {
            return first.compareTo(second);
        }
        int high = Long.compareUnsigned(
                first.shiftRight(Long.SIZE).longValue(),
                second.shiftRight(Long.SIZE).longValue());
        int low = Long.compareUnsigned(first.longValue(), second.longValue());
        return (type == SimpleType.UUID && low != 0) || high == 0 ? low : high;
    }

    /** Compares two rows of a column that is not Nullable. The usual types need no boxing. */
    public static int compareRows(Type type, Column values, int left, int right) {
        if (values instanceof LongColumn numbers && type != IntegerType.UINT64) {
            return Long.compare(numbers.getLong(left), numbers.getLong(right));
        }
        if (values instanceof Bits128Column ids && type == SimpleType.UUID) {
            int low = Long.compareUnsigned(ids.low(left), ids.low(right));
            return low != 0 ? low : Long.compareUnsigned(ids.high(left), ids.high(right));
        }
        return compare(type, requireNonNull(values.get(left)), requireNonNull(values.get(right)));
    }

    /** The bytes that DuckDB sees. Their order differs from that of the text only where the text is not UTF-8. */
    public static byte[] escaped(Bytes text) {
        return InvalidUtf8Escapes.isAscii(text.array(), 0, text.length())
                ? text.array()
                : InvalidUtf8Escapes.toText(text).getBytes(UTF_8);
    }
}
