package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.LocalTimeConverter;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.time.LocalDate;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Dates and times from their numbers. A day beyond its month, or an hour beyond its day, runs on into the next, and
 * what is further out gives an end of the type's range.
 */
final class MakeDateFunctions {
    private static final int FIRST_YEAR = 1900;
    private static final int LAST_YEAR = 2299;
    private static final int CLOCK_FIELDS = 3;

    static final List<FunctionDefinition> ROWS = Stream.of(
                    dates(DATE, ""),
                    dates(DATE32, "32"),
                    Stream.of(
                            row("makeDateTime")
                                    .takes(NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER)
                                    .optional(TEXT)
                                    .by(arguments -> fromNumbers(
                                            new DateTimeType(ZonedTerm.zoneAt(arguments, 6)), numbers(arguments, 6))),
                            row("makeDateTime64")
                                    .takes(NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER)
                                    .optional(NUMBER, INTEGER, TEXT)
                                    .by(arguments -> fromNumbers(
                                            EpochFunctions.dateTime64(arguments, 7), numbers(arguments, 7))),
                            row("YYYYMMDDhhmmssToDateTime")
                                    .takes(NUMBER)
                                    .optional(TEXT)
                                    .by(arguments ->
                                            fromDigits(new DateTimeType(ZonedTerm.zoneAt(arguments, 1)), arguments)),
                            row("YYYYMMDDhhmmssToDateTime64")
                                    .takes(NUMBER)
                                    .optional(INTEGER, TEXT)
                                    .by(MakeDateFunctions::packedTime64)))
            .flatMap(rows -> rows)
            .toList();

    private MakeDateFunctions() {}

    private static FunctionDefinition.Builder row(String name) {
        return scalar(name).with(ANY_CASE);
    }

    private static Stream<FunctionDefinition> dates(Type type, String suffix) {
        return Stream.of(
                row("makeDate" + suffix)
                        .takes(NUMBER, NUMBER)
                        .optional(NUMBER)
                        .by(arguments -> fromNumbers(type, numbers(arguments, 3))),
                row("YYYYMMDDToDate" + suffix).takes(NUMBER).by(arguments -> fromDigits(type, arguments)));
    }

    /** ClickHouse checks their ranges before it cuts off their fractions. */
    private static List<Term> numbers(Arguments arguments, int most) {
        return arguments.all().stream()
                .limit(most)
                .map(number -> Casts.to(FLOAT64, number))
                .toList();
    }

    /** Rounds a number, and splits it into a year and some pairs of digits. */
    private static Term fromDigits(Type type, Arguments arguments) {
        ToLongFunction<double[]> function = type.isDate() ? date(type) : time(type);
        ColumnKernel kernel = input -> {
            LongColumn numbers = input.longs(0);
            double[] values = new double[type.isDate() ? CLOCK_FIELDS : 2 * CLOCK_FIELDS];
            return LongColumn.of(input.rowCount(), row -> {
                long rest = numbers.getLong(row);
                for (int i = values.length - 1; i > 0; i--) {
                    values[i] = (double) (rest % 100);
                    rest /= 100;
                }
                values[0] = (double) rest;
                return function.applyAsLong(values);
            });
        };
        return Terms.kernel(type, kernel, Terms.sql(INT64, "round({0})", packed(arguments)));
    }

    private static Term fromNumbers(Type type, List<Term> numbers) {
        return KernelCall.of(type, kernel(type.isDate() ? date(type) : time(type)), numbers);
    }

    private static Term packed(Arguments arguments) {
        return Terms.sql(
                FLOAT64,
                "CASE WHEN abs({0}) < 9e18 THEN {0} ELSE {1} END",
                Casts.to(FLOAT64, arguments.get(0)),
                Terms.failure(
                        FLOAT64, BAD_ARGUMENTS, "The digits of a date must be a finite number of less than 19 digits"));
    }

    /** ClickHouse rounds the seconds, and still adds the distance to them as the fraction. */
    private static Term packedTime64(Arguments arguments) {
        DateTime64Type type = EpochFunctions.dateTime64(arguments, 1);
        Term whole = fromDigits(new DateTime64Type(0, type.declaredZone()), arguments);
        Term fraction = arguments.type(0).isInteger()
                ? new Term.Constant(INT64, 0L)
                : Terms.sql(INT64, "round(({0} - round({0})) * " + type.ticksPerSecond() + ")", packed(arguments));
        return KernelTerms.combine(
                type,
                whole,
                fraction,
                (seconds, ticks) -> Ticks.toDateTime64(
                        type.scale(), Ticks.checkedSum(seconds < 0 ? -ticks : ticks, seconds, type.ticksPerSecond())));
    }

    private static ToLongFunction<double[]> date(Type type) {
        long last =
                type == DATE ? Ticks.LAST_DATE : LocalDate.of(LAST_YEAR, 12, 31).toEpochDay();
        return values -> {
            LocalDate day = isBetween(values[0], type == DATE ? 1970 : FIRST_YEAR, LAST_YEAR) ? day(values) : null;
            return day == null || day.toEpochDay() > last ? 0 : day.toEpochDay();
        };
    }

    private static ToLongFunction<double[]> time(Type type) {
        ZonedType zoned = (ZonedType) type;
        LocalTimeConverter clock = LocalTimeConverter.of(zoned.zone());
        long perSecond = zoned.ticksPerSecond();
        long first = midnight(clock, LocalDate.of(FIRST_YEAR, 1, 1));
        long last = midnight(clock, LocalDate.of(LAST_YEAR + 1, 1, 1)) - 1;
        return values -> {
            long seconds = seconds(values, clock).orElse(first);
            if (type.kind() == TypeKind.DATE_TIME) {
                return Math.max(0, Math.min(seconds, Ticks.LAST_DATE_TIME));
            }
            double given = values.length > 2 * CLOCK_FIELDS ? values[2 * CLOCK_FIELDS] : 0;
            if (seconds == first || (Double.isNaN(given) && seconds != last)) {
                return first * perSecond;
            }
            if (seconds >= Long.MAX_VALUE / perSecond) {
                throw new DataException(DECIMAL_OVERFLOW, "A time is beyond the range of its scale. Use a coarser one");
            }
            long fraction = seconds == last ? perSecond - 1 : Math.max(0, Math.min((long) given, perSecond - 1));
            return seconds * perSecond + fraction;
        };
    }

    /** The function gets the numbers of a row, in an array that is used again for the next row. */
    private static ColumnKernel kernel(ToLongFunction<double[]> function) {
        return input -> {
            double[] values = new double[input.argumentCount()];
            return LongColumn.of(input.rowCount(), row -> {
                for (int i = 0; i < values.length; i++) {
                    values[i] = input.doubles(i).getDouble(row);
                }
                return function.applyAsLong(values);
            });
        };
    }

    /** Empty if a number is out of its range, except that a late year gives the last second. */
    private static OptionalLong seconds(double[] values, LocalTimeConverter clock) {
        long shown = 0;
        for (int i = CLOCK_FIELDS; i < 2 * CLOCK_FIELDS; i++) {
            if (!isBetween(values[i], 0, 99)) {
                return OptionalLong.empty();
            }
            shown = shown * 60 + whole(values[i]);
        }
        LocalDate day = isBetween(values[0], FIRST_YEAR, Double.POSITIVE_INFINITY) ? day(values) : null;
        if (day == null) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(
                values[0] > LAST_YEAR
                        ? midnight(clock, LocalDate.of(LAST_YEAR + 1, 1, 1)) - 1
                        : clock.toEpochSeconds(day.toEpochDay() * Ticks.DAY_SECONDS + shown));
    }

    private static long midnight(LocalTimeConverter clock, LocalDate day) {
        return clock.toEpochSeconds(day.toEpochDay() * Ticks.DAY_SECONDS);
    }

    /** From a year and a day of it, or from a year, a month and a day. */
    private static @Nullable LocalDate day(double[] values) {
        LocalDate newYear = LocalDate.of(Math.min(whole(values[0]), LAST_YEAR), 1, 1);
        if (values.length == 2) {
            return isBetween(values[1], 1, 365) ? newYear.plusDays(whole(values[1]) - 1L) : null;
        }
        return isBetween(values[1], 1, 12) && isBetween(values[2], 1, 31)
                ? newYear.plusMonths(whole(values[1]) - 1L).plusDays(whole(values[2]) - 1L)
                : null;
    }

    private static int whole(double value) {
        return (int) value;
    }

    private static boolean isBetween(double value, double lowest, double highest) {
        return value >= lowest && value <= highest;
    }
}
