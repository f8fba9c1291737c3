package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER_OR_WIDE_DECIMAL;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_PRINT_FLOAT_OR_DOUBLE_NUMBER;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.NumberPrinters;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Shows numbers to people: as sizes, quantities, durations, and bars of block characters. */
public final class ReadableFunctions {
    private static final int MOST_DECIMALS = 77;
    private static final double LARGEST_FIXED = 1e60;
    private static final int WIDEST_BAR = 1000;
    private static final int DEFAULT_BAR_WIDTH = 80;
    /** The blocks from one eighth to a whole. */
    private static final List<Bytes> BLOCKS = "▏▎▍▌▋▊▉█"
            .chars()
            .mapToObj(block -> Bytes.of(Character.toString(block)))
            .toList();

    /** Below this, the error of a product is far less than the margin that is kept from a half. */
    private static final double LARGEST_QUICK_DIGITS = 1e12;

    private static final int MOST_QUICK_DECIMALS = 12;
    private static final int NANOSECOND_DIGITS = 9;

    /** The units of {@code formatReadableTimeDelta}, from the smallest. A month has 30.5 days, and a year 365. */
    private enum Unit {
        NANOSECONDS("1e-9"),
        MICROSECONDS("1e-6"),
        MILLISECONDS("1e-3"),
        SECONDS("1"),
        MINUTES("60"),
        HOURS("3600"),
        DAYS("86400"),
        MONTHS("2635200"),
        YEARS("31536000");

        private final double seconds;
        private final long nanoseconds;
        private final String plural = name().toLowerCase(Locale.ROOT);
        private final String singular = plural.substring(0, plural.length() - 1);

        Unit(String seconds) {
            this.seconds = Double.parseDouble(seconds);
            nanoseconds =
                    new BigDecimal(seconds).movePointRight(NANOSECOND_DIGITS).longValueExact();
        }

        boolean isFraction() {
            return seconds < 1;
        }

        String plural() {
            return plural;
        }
    }

    private interface FloatPrinter {
        void print(double value, BytesColumn result);
    }

    public static final List<FunctionDefinition> ROWS = List.of(
            scaled(1024, " B, KiB, MiB, GiB, TiB, PiB, EiB, ZiB, YiB", "formatReadableSize", "FORMAT_BYTES"),
            scaled(1000, " B, KB, MB, GB, TB, PB, EB, ZB, YB", "formatReadableDecimalSize"),
            scaled(1000, """
                    , thousand, million, billion, trillion, quadrillion, quintillion, sextillion, septillion, \
                    octillion, nonillion, decillion, undecillion, duodecillion, tredecillion, quattuordecillion, \
                    quindecillion, sexdecillion, septendecillion, octodecillion, novemdecillion, vigintillion""", "formatReadableQuantity"),
            scalar("formatReadableTimeDelta").takes(NUMBER).optional(TEXT, TEXT).by(ReadableFunctions::timeDelta),
            scalar("toDecimalString").takes(NUMBER_OR_WIDE_DECIMAL, INTEGER).by(ReadableFunctions::decimalString),
            scalar("bar")
                    .takes(NUMBER, NUMBER, NUMBER)
                    .optional(NUMBER)
                    .by(arguments ->
                            Terms.kernel(SimpleType.STRING, ReadableFunctions::bars, MathFunctions.floats(arguments))));

    private ReadableFunctions() {}

    private static FunctionDefinition scaled(int step, String suffixes, String... names) {
        List<String> units = List.of(suffixes.split(",", -1));
        ColumnKernel kernel = printing((value, result) -> {
            double number = value;
            int unit = 0;
            for (; unit + 1 < units.size() && Math.abs(number) >= step; unit++) {
                number /= step;
            }
            if (Math.abs(number) < LARGEST_FIXED) {
                printFixed(number, 2, result);
            } else {
                result.writeAscii(shortest(number));
            }
            result.writeAscii(units.get(unit));
        });
        return scalar(names)
                .takes(NUMBER)
                .with(PROPAGATES_NULLS)
                .by(arguments -> Terms.kernel(SimpleType.STRING, kernel, MathFunctions.floats(arguments)));
    }

    private static ColumnKernel printing(FloatPrinter printer) {
        return input -> {
            DoubleColumn values = input.doubles(0);
            return BytesColumn.of(input.rowCount(), (row, result) -> printer.print(values.getDouble(row), result));
        };
    }

    private static Term decimalString(Arguments arguments) {
        ColumnKernel kernel = input -> BytesColumn.of(input.rowCount(), (row, result) -> {
            long decimals = input.longs(1).getLong(row);
            if (decimals < 0 || decimals > MOST_DECIMALS) {
                throw new DataException(
                        CANNOT_PRINT_FLOAT_OR_DOUBLE_NUMBER,
                        "Function toDecimalString prints from 0 to " + MOST_DECIMALS + " decimals");
            }
            if (input.column(0) instanceof DoubleColumn floats) {
                printFixed(floats.getDouble(row), (int) decimals, result);
            } else {
                result.writeAscii(fixed(input.type(0), input.get(0, row), (int) decimals));
            }
        });
        return KernelCall.of(SimpleType.STRING, kernel, arguments.all());
    }

    private static Column bars(KernelInput input) {
        return BytesColumn.of(input.rowCount(), (row, result) -> {
            double value = input.doubles(0).getDouble(row);
            double least = input.doubles(1).getDouble(row);
            double greatest = input.doubles(2).getDouble(row);
            double fullWidth = input.argumentCount() > 3 ? input.doubles(3).getDouble(row) : DEFAULT_BAR_WIDTH;
            if (!(fullWidth >= 1 && fullWidth <= WIDEST_BAR)) {
                throw new DataException(ARGUMENT_OUT_OF_BOUND, "The width of a bar must be from 1 to " + WIDEST_BAR);
            }
            double width = !(value > least)
                    ? 0
                    : value >= greatest ? fullWidth : (value - least) / (greatest - least) * fullWidth;
            for (int eighths = (int) (width * 8); eighths > 0; eighths -= 8) {
                result.write(BLOCKS.get(Math.min(eighths, 8) - 1));
            }
        });
    }

    /** As {@link #fixed}, which it leaves only the numbers that are large, or too near a half to round as floats. */
    private static void printFixed(double number, int decimals, BytesColumn result) {
        long unit = LongMath.pow(10, Math.min(decimals, MOST_QUICK_DECIMALS));
        double scaled = Math.abs(number) * unit;
        if (decimals > MOST_QUICK_DECIMALS
                || !(scaled < LARGEST_QUICK_DIGITS)
                || Math.abs(scaled - Math.floor(scaled) - 0.5) < 0.001) {
            result.writeAscii(fixed(FLOAT64, number, decimals));
            return;
        }
        long digits = Math.round(scaled);
        if (Double.compare(number, 0) < 0) {
            result.write((byte) '-');
        }
        NumberPrinters.print(digits / unit, 1, result);
        if (decimals > 0) {
            result.write((byte) '.');
            NumberPrinters.print(digits % unit, decimals, result);
        }
    }

    /** A negative number keeps its sign even where it rounds to zero. */
    private static String fixed(Type type, Object value, int decimals) {
        double number = BoxedNumberConversions.toDouble(type, value);
        String sign = Double.compare(number, 0) < 0 ? "-" : "";
        if (!Double.isFinite(number)) {
            return Double.isNaN(number) ? "nan" : sign + "inf";
        }
        BigDecimal size = BoxedNumberConversions.exact(type, value).abs();
        if (type instanceof DecimalType && decimals == 0) {
            return sign + size.toBigInteger() + ".";
        }
        BigDecimal rounded = size.setScale(decimals, RoundingMode.HALF_UP);
        // ClickHouse rounds a Decimal's fraction on its own, and loses the carry.
        boolean losesCarry =
                type instanceof DecimalType && !rounded.toBigInteger().equals(size.toBigInteger());
        return sign + (losesCarry ? rounded.subtract(BigDecimal.ONE) : rounded).toPlainString();
    }

    private static String shortest(double number) {
        return String.valueOf(((Constant) Casts.to(SimpleType.STRING, new Constant(FLOAT64, number))).value());
    }

    private static Term timeDelta(Arguments arguments) {
        Unit largest = unit(arguments, 1).orElse(Unit.YEARS);
        Unit smallest =
                unit(arguments, 2).orElse(largest.compareTo(Unit.SECONDS) < 0 ? Unit.NANOSECONDS : Unit.SECONDS);
        if (smallest.compareTo(largest) > 0) {
            throw new PenstockException(BAD_ARGUMENTS, "The smallest unit must not be greater than the largest");
        }
        Unit[] units =
                Lists.reverse(List.copyOf(EnumSet.range(smallest, largest))).toArray(Unit[]::new);
        return Terms.kernel(
                SimpleType.STRING,
                printing((seconds, result) -> spell(seconds, units, result)),
                Casts.to(FLOAT64, arguments.get(0)));
    }

    private static Optional<Unit> unit(Arguments arguments, int index) {
        String name = index < arguments.count() ? arguments.constantText(index) : "";
        Optional<Unit> unit = Stream.of(Unit.values())
                .filter(each -> each.plural().equals(name))
                .findFirst();
        if (unit.isEmpty() && !name.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The unit must be one of "
                            + Stream.of(Unit.values()).map(Unit::plural).collect(joining(", ")));
        }
        return unit;
    }

    /** The units start with the largest. */
    private static void spell(double seconds, Unit[] units, BytesColumn result) {
        if (!Double.isFinite(seconds)) {
            result.writeAscii(fixed(FLOAT64, seconds, 0));
            return;
        }
        if (seconds < 0) {
            result.write((byte) '-');
        }
        double size = Math.abs(seconds);
        if (size + 1 == size) {
            // Such a float has no digits for the smaller units.
            result.writeAscii(shortest(Math.floor(size / units[0].seconds)) + " " + units[0].plural());
            return;
        }
        long whole = (long) size;
        long nanoseconds = units[units.length - 1].isFraction()
                ? BigDecimal.valueOf(size)
                        .subtract(BigDecimal.valueOf(whole))
                        .movePointRight(NANOSECOND_DIGITS)
                        .longValue()
                : 0;
        long[] counts = new long[units.length];
        int shown = 0;
        for (int i = 0; i < units.length; i++) {
            if (units[i].isFraction()) {
                counts[i] = nanoseconds / units[i].nanoseconds;
                nanoseconds %= units[i].nanoseconds;
            } else if (whole >= (long) units[i].seconds) {
                counts[i] = whole / (long) units[i].seconds;
                whole -= counts[i] * (long) units[i].seconds;
            }
            boolean showsZero = units[i] == Unit.SECONDS || (i == units.length - 1 && units[i].isFraction());
            if (counts[i] > 0 || (shown == 0 && (showsZero || (units[i].isFraction() && whole > 0)))) {
                shown |= 1 << i;
            }
        }
        for (int rest = shown; rest != 0; rest &= rest - 1) {
            int i = Integer.numberOfTrailingZeros(rest);
            if (rest != shown) {
                result.writeAscii(Integer.bitCount(rest) == 1 ? " and " : ", ");
            }
            spellCount(i == 0 && units[0].isFraction() ? whole : 0, counts[i], units[i], result);
        }
    }

    /** Where the largest unit is a fraction of a second, the whole seconds are the first digits of its count. */
    private static void spellCount(long seconds, long count, Unit unit, BytesColumn result) {
        if (seconds > 0) {
            NumberPrinters.print(seconds, 1, result);
        }
        NumberPrinters.print(
                count,
                seconds > 0 ? NANOSECOND_DIGITS - LongMath.log10(unit.nanoseconds, RoundingMode.DOWN) : 1,
                result);
        result.write((byte) ' ');
        result.writeAscii(seconds == 0 && count == 1 ? unit.singular : unit.plural);
    }
}
