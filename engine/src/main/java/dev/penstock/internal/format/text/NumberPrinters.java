package dev.penstock.internal.format.text;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.stream.LongStream;

/** Printers for integers, floats and decimals. */
public final class NumberPrinters {
    private static final int LONG_DIGITS = 18;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();
    private static final int GROUP_DIGITS = 4;
    private static final int GROUPS = 10_000;

    /** The four digits of each number below 10,000, back to back. */
    private static final byte[] DIGITS = digits();

    private static final int MOST_DIGITS_BEFORE_POINT = 21;
    private static final int MOST_ZEROS_AFTER_POINT = 5;
    private static final double LARGEST_EXACT_FLOAT = 1 << 24;

    private NumberPrinters() {}

    static ValuePrinter integer(boolean signed) {
        return (column, row, output) -> {
            long value = ((LongColumn) column).getLong(row);
            if (value >= 0) {
                print(value, 1, output);
            } else if (signed) {
                output.write((byte) '-');
                printUnsigned(-value, output);
            } else {
                printUnsigned(value, output);
            }
        };
    }

    private static void printUnsigned(long bits, BytesColumn output) {
        long tens = (bits >>> 1) / 5;
        if (tens > 0) {
            print(tens, 1, output);
        }
        output.write((byte) ('0' + bits - tens * 10));
    }

    /** Writes a number that is not negative, with zeros in front up to a width. */
    public static void print(long value, int width, BytesColumn output) {
        int digits = GROUP_DIGITS;
        int group = (int) (value % GROUPS);
        if (value >= GROUPS || width > GROUP_DIGITS) {
            print(value / GROUPS, width - GROUP_DIGITS, output);
        } else {
            // Each shift gives 1 where the number is above a limit. Branches on random numbers would be mispredicted.
            digits = Math.max(width, 1 + ((9 - group) >>> 31) + ((99 - group) >>> 31) + ((999 - group) >>> 31));
        }
        int end = (group + 1) * GROUP_DIGITS;
        output.write(DIGITS, end - digits, end);
    }

    private static byte[] digits() {
        byte[] digits = new byte[GROUPS * GROUP_DIGITS];
        for (int group = 0; group < GROUPS; group++) {
            for (int at = GROUP_DIGITS - 1, rest = group; at >= 0; at--, rest /= 10) {
                digits[group * GROUP_DIGITS + at] = (byte) ('0' + rest % 10);
            }
        }
        return digits;
    }

    static ValuePrinter decimal(DecimalType type, boolean trailingZeros) {
        return (column, row, output) -> {
            Bits128Column numbers = (Bits128Column) column;
            long low = numbers.low(row);
            if (numbers.high(row) == low >> 63 && low != Long.MIN_VALUE && type.scale() <= LONG_DIGITS) {
                printDecimal(low, type.scale(), trailingZeros, output);
                return;
            }
            printDecimal(new BigDecimal(numbers.get(row), type.scale()), trailingZeros, output);
        };
    }

    static ValuePrinter wideDecimal(DecimalType type, boolean trailingZeros) {
        return (column, row, output) -> printDecimal(
                new BigDecimal(UnscaledValues.of(type, (BytesColumn) column, row), type.scale()),
                trailingZeros,
                output);
    }

    private static void printDecimal(BigDecimal value, boolean trailingZeros, BytesColumn output) {
        output.writeAscii((trailingZeros ? value : value.stripTrailingZeros()).toPlainString());
    }

    private static void printDecimal(long unscaled, int scale, boolean trailingZeros, BytesColumn output) {
        if (unscaled < 0) {
            output.write((byte) '-');
        }
        long one = POWERS_OF_TEN[scale];
        print(Math.abs(unscaled) / one, 1, output);
        long fraction = Math.abs(unscaled) % one;
        int digits = scale;
        for (; !trailingZeros && digits > 0 && fraction % 10 == 0; digits--) {
            fraction /= 10;
        }
        if (digits > 0) {
            output.write((byte) '.');
            print(fraction, digits, output);
        }
    }

    /** Prints the fewest digits that read back as the same value. */
    static ValuePrinter floating(FloatType type) {
        return (column, row, output) -> {
            double value = ((DoubleColumn) column).getDouble(row);
            if (Double.isNaN(value)) {
                output.writeAscii("nan");
                return;
            }
            if (Double.doubleToRawLongBits(value) < 0) {
                output.write((byte) '-');
            }
            double magnitude = Math.abs(value);
            if (Double.isInfinite(magnitude)) {
                output.writeAscii("inf");
            } else if (magnitude <= LARGEST_EXACT_FLOAT && magnitude == Math.rint(magnitude)) {
                print((long) magnitude, 1, output);
            } else if (magnitude >= 1e-3 && magnitude < 1e7) {
                // In this range Java writes no exponent either.
                output.writeAscii(javaText(magnitude, type));
            } else {
                output.writeAscii(spell(shortest(magnitude, type)));
            }
        };
    }

    private static BigDecimal shortest(double value, FloatType type) {
        boolean single = type == FloatType.FLOAT32;
        BigDecimal digits = new BigDecimal(javaText(value, type));
        // Java's rule keeps two digits at least, where one is enough for the very smallest values.
        if (digits.precision() == 2 && value < (single ? Float.MIN_NORMAL : Double.MIN_NORMAL)) {
            BigDecimal rounded = new BigDecimal(value).round(new MathContext(1));
            if ((single ? rounded.floatValue() : rounded.doubleValue()) == value) {
                return rounded;
            }
        }
        return digits.stripTrailingZeros();
    }

    private static String spell(BigDecimal value) {
        int point = value.precision() - value.scale();
        if (point <= MOST_DIGITS_BEFORE_POINT && point >= -MOST_ZEROS_AFTER_POINT) {
            return value.toPlainString();
        }
        return value.scaleByPowerOfTen(1 - point).toPlainString() + "e" + (point - 1);
    }

    private static String javaText(double value, FloatType type) {
        return type == FloatType.FLOAT32
                ? NumberOutput.toString((float) value, true)
                : NumberOutput.toString(value, true);
    }
}
