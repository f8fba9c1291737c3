package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.ATTEMPT_TO_READ_AFTER_EOF;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_NUMBER;
import static java.nio.charset.StandardCharsets.UTF_8;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.spi.ErrorCode;
import java.math.BigInteger;
import java.util.regex.Pattern;

/** Parsers for integers, floats and decimals. */
final class NumberParsers {
    private static final int SAFE_DIGITS = 18;
    private static final int LONGEST_WIDE_INTEGER = 1000;
    private static final long LARGEST_TENTH = Long.divideUnsigned(-1, 10);
    private static final int LARGEST_EXPONENT = 100_000_000;
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[-+]?[0-9][0-9. ]*,[0-9]+");
    private static final Pattern FRACTION = Pattern.compile("[-+]?[0-9]+(?=[.eE])(\\.[0-9]*)?([eE][-+]?[0-9]+)?");

    private NumberParsers() {}

    /** Errors name the declared type, which may be a date or a time that the integer counts. */
    static ValueParser integer(IntegerType type, Type declared, ParseRules reading) {
        // Both are unsigned: the largest magnitude on each side of zero.
        long largestPositive = type.maximum().longValue();
        long largestNegative = type.minimum().negate().longValue();
        return (bytes, from, to, column) -> {
            int first = afterSign(bytes, from, to);
            boolean negative = first > from && bytes[from] == '-';
            boolean overflowed = false;
            long magnitude = 0;
            int at = first;
            for (; at < to && Ascii.isDigit(bytes[at]); at++) {
                int digit = bytes[at] - '0';
                if (at - first > SAFE_DIGITS) {
                    overflowed |= Long.compareUnsigned(magnitude, digit > 5 ? LARGEST_TENTH - 1 : LARGEST_TENTH) > 0;
                }
                magnitude = magnitude * 10 + digit;
            }
            if ((at == first && first > from) || (negative && !type.signed())) {
                throw notANumber(CANNOT_PARSE_NUMBER, bytes, from, to, declared);
            }
            requireWhole(bytes, from, at, to, declared, reading);
            if (overflowed || Long.compareUnsigned(magnitude, negative ? largestNegative : largestPositive) > 0) {
                reading.requireLossAllowed(bytes, from, to, declared);
            }
            ((LongColumn) column).add(type.wrap(negative ? -magnitude : magnitude));
        };
    }

    static ValueParser wideInteger(WideIntegerType type, ParseRules reading) {
        return (bytes, from, to, column) -> {
            int first = afterSign(bytes, from, to);
            int end = Ascii.digitsEnd(bytes, first, to);
            if ((first > from && (end == first || (bytes[from] == '-' && !WideIntegerType.isSigned(type))))
                    || end - first > LONGEST_WIDE_INTEGER) {
                throw notANumber(CANNOT_PARSE_NUMBER, bytes, from, to, type);
            }
            requireWhole(bytes, from, end, to, type, reading);
            BigInteger number = first == from && to - from <= SAFE_DIGITS
                    ? BigInteger.valueOf(Ascii.number(bytes, from, to))
                    : new BigInteger(new String(bytes, from, to - from, UTF_8));
            if (!type.wrap(number).equals(number)) {
                reading.requireLossAllowed(bytes, from, to, type);
            }
            column.append(UnscaledValues.box(type, number));
        };
    }

    static ValueParser floating(FloatType type, ParseRules reading) {
        return (bytes, from, to, column) -> {
            int first = afterSign(bytes, from, to);
            int mantissaEnd = mantissaEnd(bytes, first, to);
            double value;
            if (mantissaEnd > first && (mantissaEnd > first + 1 || bytes[first] != '.')) {
                requireWhole(bytes, from, exponentEnd(bytes, mantissaEnd, to), to, type, reading);
                value = type == FloatType.FLOAT32
                        ? JavaFloatParser.parseFloat(bytes, from, to - from)
                        : JavaDoubleParser.parseDouble(bytes, from, to - from);
            } else if (Ascii.isWord(bytes, first, to, "inf") || Ascii.isWord(bytes, first, to, "infinity")) {
                value = bytes[from] == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
            } else if (Ascii.isWord(bytes, first, to, "nan")) {
                value = Double.NaN;
            } else {
                throw notANumber(CANNOT_PARSE_NUMBER, bytes, from, to, type);
            }
            ((DoubleColumn) column).add(value);
        };
    }

    /** Digits beyond the scale are cut off. */
    static ValueParser decimal(DecimalType type, ParseRules reading) {
        int precision = reading.cast() ? type.storagePrecision() : type.precision();
        return (bytes, from, to, column) -> {
            int first = afterSign(bytes, from, to);
            int mantissaEnd = mantissaEnd(bytes, first, to);
            // ClickHouse passes over further points. Input formats refuse them.
            while (reading.cast() && mantissaEnd < to && bytes[mantissaEnd] == '.') {
                mantissaEnd = Ascii.digitsEnd(bytes, mantissaEnd + 1, to);
            }
            requireWhole(bytes, from, exponentEnd(bytes, mantissaEnd, to), to, type, reading);
            long wanted =
                    (long) Ascii.digitsEnd(bytes, first, to) - first + exponent(bytes, mantissaEnd, to) + type.scale();
            long high = 0;
            long low = 0;
            int significant = 0;
            byte[] wideDigits = type.isWide() ? new byte[precision] : null;
            for (int at = first; wanted > 0 && (at < mantissaEnd || significant > 0); at++) {
                int digit = at < mantissaEnd ? bytes[at] - '0' : 0;
                if (digit < 0) {
                    continue;
                }
                wanted--;
                if ((digit > 0 || significant > 0) && ++significant > precision) {
                    throw ParseRules.cannotParse(
                            ARGUMENT_OUT_OF_BOUND, bytes, from, to, type, ": it has too many digits before the point");
                }
                if (wideDigits != null && significant > 0) {
                    wideDigits[significant - 1] = (byte) ('0' + digit);
                }
                high = high * 10 + Math.multiplyHigh(low, 10) + (low < 0 ? 10 : 0);
                low = low * 10 + digit;
                high += Long.compareUnsigned(low, digit) < 0 ? 1 : 0;
            }
            boolean negative = first > from && bytes[from] == '-';
            if (wideDigits == null) {
                ((Bits128Column) column).add(negative ? ~high + (low == 0 ? 1 : 0) : high, negative ? -low : low);
            } else {
                BigInteger size = significant <= SAFE_DIGITS
                        ? BigInteger.valueOf(low)
                        : new BigInteger(new String(wideDigits, 0, significant, UTF_8));
                column.append(UnscaledValues.box(type, negative ? size.negate() : size));
            }
        };
    }

    /** Input formats read no text at all as zero, where a cast refuses it. */
    private static void requireWhole(byte[] bytes, int from, int numberEnd, int to, Type type, ParseRules reading) {
        if (numberEnd < to) {
            throw notANumber(reading.trailingTextCode(), bytes, from, to, type);
        }
        if (from == to && reading.cast()) {
            throw notANumber(ATTEMPT_TO_READ_AFTER_EOF, bytes, from, to, type);
        }
    }

    private static DataException notANumber(ErrorCode code, byte[] bytes, int from, int to, Type type) {
        if (type.kind() == TypeKind.DATE_TIME64) {
            return ParseRules.cannotParse(
                    code, bytes, from, to, type, ". Write a whole number of ticks, or put the seconds in quotes");
        }
        return ParseRules.cannotParse(
                code, bytes, from, to, type, advice(new String(bytes, from, Math.min(to - from, 100), UTF_8), type));
    }

    private static String advice(String text, Type type) {
        if (!(type.isNumber() || type.isDecimal()) || text.isEmpty()) {
            return "";
        }
        if (DECIMAL_COMMA.matcher(text).matches()) {
            return ". Write a decimal point and no grouping, or read a String and convert it with replaceAll";
        }
        if (!text.equals(text.strip())) {
            return ". Remove the spaces around it";
        }
        if (type.isInteger() && FRACTION.matcher(text).matches()) {
            return ". An integer has no point and no exponent: write it so, or make the column a Float64 or a Decimal";
        }
        return text.chars().allMatch(character -> Ascii.isDigit(character) || "+-.".indexOf(character) >= 0)
                ? ""
                : ". Write the number alone, with no unit or word, or make the column a String";
    }

    private static int afterSign(byte[] bytes, int from, int to) {
        return from < to && (bytes[from] == '-' || bytes[from] == '+') ? from + 1 : from;
    }

    private static int mantissaEnd(byte[] bytes, int from, int to) {
        int point = Ascii.digitsEnd(bytes, from, to);
        return point < to && bytes[point] == '.' ? Ascii.digitsEnd(bytes, point + 1, to) : point;
    }

    private static int exponentEnd(byte[] bytes, int from, int to) {
        if (from == to || Ascii.lowerCase(bytes[from]) != 'e') {
            return from;
        }
        int first = afterSign(bytes, from + 1, to);
        int end = Ascii.digitsEnd(bytes, first, to);
        return end > first ? end : from;
    }

    private static int exponent(byte[] bytes, int from, int to) {
        if (from == to) {
            return 0;
        }
        int magnitude = 0;
        for (int at = afterSign(bytes, from + 1, to); at < to; at++) {
            magnitude = Math.min(LARGEST_EXPONENT, magnitude * 10 + (bytes[at] - '0'));
        }
        return bytes[from + 1] == '-' ? -magnitude : magnitude;
    }
}
