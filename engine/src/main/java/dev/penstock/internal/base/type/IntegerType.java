package dev.penstock.internal.base.type;

import java.math.BigInteger;
import java.util.Arrays;

public enum IntegerType implements Type {
    UINT8(8, false),
    UINT16(16, false),
    UINT32(32, false),
    UINT64(64, false),
    INT8(8, true),
    INT16(16, true),
    INT32(32, true),
    INT64(64, true);

    private final int bits;
    private final boolean signed;

    IntegerType(int bits, boolean signed) {
        this.bits = bits;
        this.signed = signed;
    }

    /** The narrowest type of at least that many bits, or the widest there is. */
    public static IntegerType of(int bits, boolean signed) {
        return Arrays.stream(values())
                .filter(type -> type.signed == signed && type.bits >= Math.min(bits, Long.SIZE))
                .findFirst()
                .orElseThrow();
    }

    /** The integer type that an integer or a Bool computes as. */
    public static IntegerType of(Type type) {
        return type == SimpleType.BOOL ? UINT8 : (IntegerType) type;
    }

    public int bits() {
        return bits;
    }

    public boolean signed() {
        return signed;
    }

    public BigInteger minimum() {
        return signed ? BigInteger.ONE.shiftLeft(bits - 1).negate() : BigInteger.ZERO;
    }

    public BigInteger maximum() {
        return BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits).subtract(BigInteger.ONE);
    }

    public boolean holds(BigInteger value) {
        return value.compareTo(minimum()) >= 0 && value.compareTo(maximum()) <= 0;
    }

    public boolean holds(IntegerType other) {
        return signed == other.signed ? bits >= other.bits : signed && bits > other.bits;
    }

    /** Keeps the low bits of a value, as ClickHouse's conversions do. */
    public long wrap(long value) {
        int unused = Long.SIZE - bits;
        return signed ? (value << unused) >> unused : (value << unused) >>> unused;
    }

    /** The number that a stored value stands for. Only UInt64 differs from its {@code long}. */
    public BigInteger numberOf(long stored) {
        BigInteger number = BigInteger.valueOf(stored);
        return signed ? number : number.and(maximum());
    }

    @Override
    public TypeKind kind() {
        return TypeKind.INTEGER;
    }

    @Override
    public String toString() {
        return (signed ? "Int" : "UInt") + bits;
    }
}
