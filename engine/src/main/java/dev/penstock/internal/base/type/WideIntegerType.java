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

    /** A number of up to this many bits changes only the last 18 digits of 10^n, 2^128 and 2^256 when it is subtracted. */
    private static final int SMALL_BITS = 57;

    private static final int LAST_DIGITS = 18;

    private final int bits;
    private final boolean signed;
    private final int digits;
    /** The text of -1, as its last digits and what comes before them. */
    private final String negativePrefix;

    private final long lastDigitsOfMinusOne;

    WideIntegerType(int bits, boolean signed) {
        this.bits = bits;
        this.signed = signed;
        digits = BigInteger.ONE.shiftLeft(bits).toString().length();
        String minusOne = encodeWrapped(wrap(BigInteger.ONE.negate()));
        negativePrefix = minusOne.substring(0, minusOne.length() - LAST_DIGITS);
        lastDigitsOfMinusOne = Long.parseLong(minusOne.substring(negativePrefix.length()));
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
        if (value.bitLength() > SMALL_BITS) {
            return encodeWrapped(wrap(value));
        }
        long number = value.longValue();
        return number < 0 ? negativePrefix + (lastDigitsOfMinusOne + 1 + number) : padded(Long.toString(number));
    }

    private String encodeWrapped(BigInteger number) {
        boolean negative = number.signum() < 0;
        String text = (negative ? number.add(BigInteger.TEN.pow(digits)) : number).toString();
        return (negative ? "-" : "") + padded(text);
    }

    private String padded(String text) {
        return "0".repeat(digits - text.length()) + text;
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
