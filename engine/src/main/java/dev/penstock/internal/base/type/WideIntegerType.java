package dev.penstock.internal.base.type;

import java.math.BigInteger;

/**
 * Integers of 128 and 256 bits. Parquet has no such numbers, so they are held as text that sorts as they do: the digits,
 * padded with zeros to one length, and for a negative number a minus sign and the digits of its complement.
 */
public enum WideIntegerType implements Type {
    UINT128(128, false),
    INT128(128, true),
    UINT256(256, false),
    INT256(256, true);

    /** A negative number of up to this many bits, added to 10^18, gives 18 digits. */
    private static final int SMALL_BITS = 59;

    private static final long TEN_TO_THE_18 = 1_000_000_000_000_000_000L;

    private final int bits;
    private final boolean signed;
    private final int digits;

    WideIntegerType(int bits, boolean signed) {
        this.bits = bits;
        this.signed = signed;
        digits = BigInteger.ONE.shiftLeft(bits).toString().length();
    }

    /** The narrowest type of at least that many bits, or the widest there is. */
    public static WideIntegerType of(int bits, boolean signed) {
        return bits <= INT128.bits ? (signed ? INT128 : UINT128) : (signed ? INT256 : UINT256);
    }

    /** The bits of an integer type of any width, or of Bool. */
    public static int bitsOf(Type type) {
        return type instanceof WideIntegerType wide
                ? wide.bits
                : IntegerType.of(type).bits();
    }

    public static boolean isSigned(Type type) {
        return type instanceof WideIntegerType wide
                ? wide.signed
                : IntegerType.of(type).signed();
    }

    /** Keeps the low bits of a value, as ClickHouse's conversions do. */
    public BigInteger wrap(BigInteger value) {
        if (value.bitLength() < bits && (signed || value.signum() >= 0)) {
            return value;
        }
        BigInteger modulus = BigInteger.ONE.shiftLeft(bits);
        BigInteger low = value.mod(modulus);
        return signed && low.testBit(bits - 1) ? low.subtract(modulus) : low;
    }

    /** The text that holds the low bits of a value. */
    public String encode(BigInteger value) {
        BigInteger number = wrap(value);
        boolean negative = number.signum() < 0;
        if (number.bitLength() <= SMALL_BITS) {
            String last = Long.toString(negative ? TEN_TO_THE_18 + number.longValue() : number.longValue());
            return (negative ? "-" : "") + (negative ? "9" : "0").repeat(digits - last.length()) + last;
        }
        String text = (negative ? number.add(BigInteger.TEN.pow(digits)) : number).toString();
        return (negative ? "-" : "") + "0".repeat(digits - text.length()) + text;
    }

    public BigInteger decode(String text) {
        return text.startsWith("-")
                ? new BigInteger(text.substring(1)).subtract(BigInteger.TEN.pow(digits))
                : new BigInteger(text);
    }

    @Override
    public TypeKind kind() {
        return TypeKind.WIDE_INTEGER;
    }

    @Override
    public String toString() {
        return (signed ? "Int" : "UInt") + bits;
    }
}
