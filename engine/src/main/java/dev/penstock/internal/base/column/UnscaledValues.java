package dev.penstock.internal.base.column;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import java.math.BigInteger;

/** Converts between Decimals or wide integers as columns hold them, and their digits without the point. Types are bare. */
public final class UnscaledValues {
    private UnscaledValues() {}

    public static BigInteger of(Type type, Object boxed) {
        return boxed instanceof Bytes text ? encoding(type).decode(text.array(), 0, text.length()) : (BigInteger) boxed;
    }

    public static BigInteger of(Type type, BytesColumn column, int row) {
        return encoding(type).decode(column.data(), column.start(row), column.end(row));
    }

    /** Boxed as {@link Column} describes. A wide integer wraps around. */
    public static Object box(Type type, BigInteger digits) {
        if (!type.isWideNumber()) {
            return digits;
        }
        return digits.bitLength() < Long.SIZE
                ? new Bytes(encoding(type).encode(digits.longValue(), true))
                : Bytes.of(encoding(type).encode(digits));
    }

    private static WideIntegerType encoding(Type type) {
        return type instanceof WideIntegerType wide ? wide : WideIntegerType.INT256;
    }
}
