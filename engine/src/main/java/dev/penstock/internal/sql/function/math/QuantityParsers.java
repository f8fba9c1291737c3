package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_NUMBER;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_TEXT;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Kernels;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads sizes and durations as people write them, such as {@code 1.5 KiB} and {@code 1h 30m}. */
public final class QuantityParsers {
    private static final Pattern SIZE = Pattern.compile(
            "\\+?((?:[0-9]{1,40}+(?:\\.[0-9]{0,40}+)?+|\\.[0-9]{1,40}+)(?:[eE][-+]?[0-9]{1,3})?+)\\s*+(.*)",
            Pattern.DOTALL);
    private static final Pattern SIZE_UNIT = Pattern.compile("(?i)(?:([kmgtpe])(i?))?b");
    private static final String PREFIXES = "kmgtpe";

    /** One number with its unit, and the separator after it. */
    private static final Pattern DURATION =
            Pattern.compile("\\G *+([0-9]++(?:\\.[0-9]*+)?+) *+([a-zA-Z\u00b5\u03bc]++) *+[-+,:;]?+ *+");

    private static final Map<String, Double> UNIT_SECONDS = unitSeconds();

    public static final List<FunctionDefinition> ROWS = List.of(
            size("parseReadableSize", UINT64, true),
            size("parseReadableSizeOrNull", UINT64.nullable(), false),
            size("parseReadableSizeOrZero", UINT64, false),
            scalar("parseTimeDelta")
                    .takes(TEXT)
                    .kernel(
                            FLOAT64,
                            Kernels.perDistinctValue(input -> DoubleColumn.of(
                                    input.rowCount(),
                                    row -> seconds(input.get(0, row).toString())))));

    private QuantityParsers() {}

    private static FunctionDefinition size(String name, Type result, boolean isStrict) {
        return scalar(name).takes(TEXT).kernel(result, Kernels.perDistinctValue(input -> {
            NullableColumn sizes = input.newNullableResult();
            for (int row = 0; row < input.rowCount(); row++) {
                try {
                    ((LongColumn) sizes.values()).add(bytes(input.get(0, row).toString()));
                } catch (DataException e) {
                    if (isStrict) {
                        throw e;
                    }
                    sizes.addNull();
                }
            }
            return NullableColumn.asType(result, sizes);
        }));
    }

    /** A fraction of a byte counts as a whole one. */
    private static long bytes(String text) {
        Matcher size = SIZE.matcher(text);
        if (!size.matches()) {
            throw new DataException(CANNOT_PARSE_NUMBER, Ascii.excerpt(text) + " is not a size, such as 1.5 KiB");
        }
        Matcher unit = SIZE_UNIT.matcher(size.group(2));
        if (!unit.matches()) {
            throw new DataException(
                    CANNOT_PARSE_TEXT, Ascii.excerpt(text) + " does not end in a unit of size, such as B, KB or MiB");
        }
        double scale = unit.group(1) == null
                ? 1
                : Math.pow(
                        unit.group(2).isEmpty() ? 1000 : 1024,
                        PREFIXES.indexOf(unit.group(1).toLowerCase(Locale.ROOT)) + 1);
        double bytes = Math.ceil(Double.parseDouble(size.group(1)) * scale);
        if (bytes >= 0x1p64) {
            throw new DataException(BAD_ARGUMENTS, "The size " + Ascii.excerpt(text) + " does not fit a UInt64");
        }
        return bytes < 0x1p63 ? (long) bytes : (long) (bytes - 0x1p64);
    }

    private static double seconds(String text) {
        Matcher part = DURATION.matcher(text.replace(" and ", " "));
        double seconds = 0;
        while (part.find() && UNIT_SECONDS.get(part.group(2)) != null) {
            seconds += Double.parseDouble(part.group(1)) * requireNonNull(UNIT_SECONDS.get(part.group(2)));
            if (part.end() == part.regionEnd()) {
                return seconds;
            }
        }
        throw new DataException(BAD_ARGUMENTS, Ascii.excerpt(text) + " is not a duration, such as 1h 30m");
    }

    /** As in ClickHouse, a month has 30.5 days and a year 365. */
    private static Map<String, Double> unitSeconds() {
        Map<String, Double> units = new HashMap<>();
        Map.of(
                        "years year yr y", 365 * 86_400.0,
                        "months month mo", 30.5 * 86_400,
                        "weeks week w", 7 * 86_400.0,
                        "days day d", 86_400.0,
                        "hours hour hr h", 3600.0,
                        "minutes minute min m", 60.0,
                        "seconds second sec s", 1.0,
                        "milliseconds millisecond millisec ms", 1e-3,
                        "microseconds microsecond microsec \u00b5s \u03bcs us", 1e-6,
                        "nanoseconds nanosecond nanosec ns", 1e-9)
                .forEach((names, seconds) -> Splitter.on(' ').split(names).forEach(name -> units.put(name, seconds)));
        return Map.copyOf(units);
    }
}
