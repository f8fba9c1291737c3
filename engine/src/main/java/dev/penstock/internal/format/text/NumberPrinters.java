package dev.penstock.internal.format.text;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import java.math.BigDecimal;
import java.math.MathContext;

/** Printers for integers, floats and decimals. */
final class NumberPrinters {
    private static final int MOST_DIGITS_BEFORE_POINT = 21;
    private static final int MOST_ZEROS_AFTER_POINT = 5;
    private static final double LARGEST_EXACT_FLOAT = 1 << 24;

    private NumberPrinters() {}

    static ValuePrinter integer(boolean signed) {
        return (column, row, output) -> {
            long value = ((LongColumn) column).getLong(row);
            if (value >= 0) {
                print(value, 1, output);
            } else {
                output.writeAscii(signed ? Long.toString(value) : Long.toUnsignedString(value));
            }
        };
    }

    /** Writes a number that is not negative, with zeros in front up to a width. */
    static void print(long value, int width, BytesColumn output) {
        if (value >= 10 || width > 1) {
            print(value / 10, width - 1, output);
        }
        output.write((byte) ('0' + value % 10));
    }

    static ValuePrinter decimal(DecimalType type, boolean trailingZeros) {
        return (column, row, output) -> {
            BigDecimal value = new BigDecimal(((Bits128Column) column).get(row), type.scale());
            output.writeAscii((trailingZeros ? value : value.stripTrailingZeros()).toPlainString());
        };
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
            } else {
                output.writeAscii(spell(shortest(magnitude, type)));
            }
        };
    }

    private static BigDecimal shortest(double value, FloatType type) {
        boolean single = type == FloatType.FLOAT32;
        BigDecimal digits = new BigDecimal(
                single ? NumberOutput.toString((float) value, true) : NumberOutput.toString(value, true));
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
}
