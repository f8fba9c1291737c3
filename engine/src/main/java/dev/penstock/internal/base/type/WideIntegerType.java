package dev.penstock.internal.base.type;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigInteger;
import java.util.Arrays;

/**
 * Integers of 128 and 256 bits. Parquet has no such numbers, so they are held as text that sorts as they do: the digits,
 * padded with zeros to one length, and for a negative number a minus sign and the digits of its complement.
 */
public enum WideIntegerType implements Type {
    UINT128(128, false),
    INT128(128, true),
    UINT256(256, false),
    INT256(256, true);

    /** What {@link #decodeSmall} gives for a number of more digits. */
    public static final long NOT_SMALL = Long.MIN_VALUE;

    private static final int SMALL_DIGITS = 18;
    private static final long SMALL_LIMIT = 1_000_000_000_000_000_000L;

    private final int bits;
    private final boolean signed;
    private final int digits;
    /** What a negative number is added to, which gives its complement. */
    private final BigInteger complementBase;

    @SuppressWarnings("ImmutableEnumChecker") // Only copies of these leave the class.
    private final byte[][] zeroAndMinusOne;

    WideIntegerType(int bits, boolean signed) {
        this.bits = bits;
        this.signed = signed;
        digits = BigInteger.ONE.shiftLeft(bits).toString().length();
        complementBase = BigInteger.TEN.pow(digits);
        zeroAndMinusOne = new byte[][] {
            encodeWrapped(BigInteger.ZERO).getBytes(ISO_8859_1),
            encodeWrapped(wrap(BigInteger.ONE.negate())).getBytes(ISO_8859_1)
        };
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
        return value.bitLength() < Long.SIZE
                ? new String(encode(value.longValue(), true), ISO_8859_1)
                : encodeWrapped(wrap(value));
    }

    /** As {@link #encode(BigInteger)}, for the bits of an Int64 or a UInt64. */
    public byte[] encode(long number, boolean isSigned) {
        byte[] text = new byte[longestText()];
        int end = encode(number, isSigned, text, 0);
        return end == text.length ? text : Arrays.copyOf(text, end);
    }

    /** Writes the text into an array that has room for {@link #longestText} bytes, and returns where it ends. */
    public int encode(long number, boolean isSigned, byte[] text, int from) {
        int negative = isSigned ? (int) (number >>> 63) : 0;
        byte[] start = zeroAndMinusOne[negative];
        System.arraycopy(start, 0, text, from, start.length);
        // The distance from 0 or from -1 is added or subtracted, digit by digit.
        long rest = number ^ -negative;
        for (int at = from + start.length - 1; rest != 0; at--) {
            long tenth = (rest >>> 1) / 5;
            int digit = text[at] - '0' + (1 - 2 * negative) * (int) (rest - 10 * tenth);
            int borrowed = digit >>> 31;
            text[at] = (byte) ('0' + digit + 10 * borrowed);
            rest = tenth + borrowed;
        }
        return from + start.length;
    }

    public int longestText() {
        return digits + 1;
    }

    private String encodeWrapped(BigInteger number) {
        boolean negative = number.signum() < 0;
        String text = (negative ? number.add(complementBase) : number).toString();
        return (negative ? "-" : "") + padded(text);
    }

    private String padded(String text) {
        return "0".repeat(digits - text.length()) + text;
    }

    public BigInteger decode(byte[] text, int from, int to) {
        long small = decodeSmall(text, from, to);
        if (small != NOT_SMALL) {
            return BigInteger.valueOf(small);
        }
        BigInteger number = new BigInteger(new String(text, to - digits, digits, ISO_8859_1));
        return text[from] == '-' ? number.subtract(complementBase) : number;
    }

    /** The number if it has at most 18 digits, and otherwise {@link #NOT_SMALL}. */
    public long decodeSmall(byte[] text, int from, int to) {
        boolean negative = text[from] == '-';
        int filler = negative ? '9' : '0';
        int at = to - digits;
        for (; at < to - SMALL_DIGITS; at++) {
            if (text[at] != filler) {
                return NOT_SMALL;
            }
        }
        long number = 0;
        for (; at < to; at++) {
            number = 10 * number + (text[at] - '0');
        }
        return negative ? number - SMALL_LIMIT : number;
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
