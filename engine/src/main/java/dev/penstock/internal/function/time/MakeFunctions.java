package dev.penstock.internal.function.time;

import static dev.penstock.internal.function.FunctionRow.Option.ANY_CASE;
import static dev.penstock.internal.function.FunctionRow.scalar;
import static dev.penstock.internal.function.Parameter.INTEGER;
import static dev.penstock.internal.function.Parameter.NUMBER;
import static dev.penstock.internal.function.Parameter.TEXT;
import static dev.penstock.internal.type.IntegerType.INT64;
import static dev.penstock.internal.type.SimpleType.DATE;
import static dev.penstock.internal.type.SimpleType.DATE32;

import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.function.FunctionRow;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.plan.Kernel;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.KernelCall;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.text.WallClock;
import dev.penstock.internal.type.DateTimeType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.ZonedType;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Dates and times from their numbers. A day beyond its month, or an hour beyond its day, runs on into the next, and
 * what is further out gives an end of the type's range.
 */
final class MakeFunctions {
    private static final int LAST_YEAR = 2299;
    private static final int CLOCK_FIELDS = 3;

    static final List<FunctionRow> ROWS = Stream.of(
                    dates(DATE, ""),
                    dates(DATE32, "32"),
                    Stream.of(
                            row("makeDateTime")
                                    .takes(NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER)
                                    .optional(TEXT)
                                    .by(arguments ->
                                            time(new DateTimeType(Moment.zoneAt(arguments, 6)), numbers(arguments, 6))),
                            row("makeDateTime64")
                                    .takes(NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER)
                                    .optional(NUMBER, INTEGER, TEXT)
                                    .by(arguments ->
                                            time(EpochFunctions.dateTime64(arguments, 7), numbers(arguments, 7))),
                            row("YYYYMMDDhhmmssToDateTime")
                                    .takes(NUMBER)
                                    .optional(TEXT)
                                    .by(arguments ->
                                            time(new DateTimeType(Moment.zoneAt(arguments, 1)), digits(arguments, 5))),
                            row("YYYYMMDDhhmmssToDateTime64")
                                    .takes(NUMBER)
                                    .optional(INTEGER, TEXT)
                                    .by(arguments ->
                                            time(EpochFunctions.dateTime64(arguments, 1), digits(arguments, 5)))))
            .flatMap(rows -> rows)
            .toList();

    private MakeFunctions() {}

    private static FunctionRow.Builder row(String name) {
        return scalar(name).with(ANY_CASE);
    }

    private static Stream<FunctionRow> dates(Type type, String suffix) {
        return Stream.of(
                row("makeDate" + suffix)
                        .takes(NUMBER, NUMBER)
                        .optional(NUMBER)
                        .by(arguments -> date(type, numbers(arguments, 3))),
                row("YYYYMMDDToDate" + suffix).takes(NUMBER).by(arguments -> date(type, digits(arguments, 2))));
    }

    private static List<Term> numbers(Arguments arguments, int most) {
        return arguments.all().stream()
                .limit(most)
                .map(number -> Casts.to(INT64, number))
                .toList();
    }

    /** Splits a number into a year and some pairs of digits. */
    private static List<Term> digits(Arguments arguments, int pairs) {
        Term number = Casts.to(INT64, arguments.get(0));
        return IntStream.rangeClosed(0, pairs)
                .mapToObj(i -> Terms.sql(
                        INT64, "{0} // " + BigInteger.valueOf(100).pow(pairs - i) + (i > 0 ? " % 100" : ""), number))
                .toList();
    }

    private static Term date(Type type, List<Term> numbers) {
        long last =
                type == DATE ? Ticks.LAST_DATE : LocalDate.of(LAST_YEAR, 12, 31).toEpochDay();
        Kernel kernel = values -> {
            LocalDate day = day(type == DATE ? 1970 : 1900, values);
            return day == null || day.toEpochDay() > last ? 0 : day.toEpochDay();
        };
        return new KernelCall(type, kernel, numbers);
    }

    private static Term time(Type type, List<Term> numbers) {
        ZonedType zoned = (ZonedType) type;
        WallClock clock = new WallClock(zoned.zone());
        int firstYear = type.kind() == Kind.DATE_TIME ? 1970 : 1900;
        long perSecond = zoned.ticksPerSecond();
        long first = midnight(clock, LocalDate.of(firstYear, 1, 1));
        long last = type.kind() == Kind.DATE_TIME
                ? Ticks.LAST_DATE_TIME
                : Math.min(midnight(clock, LocalDate.of(LAST_YEAR + 1, 1, 1)), Long.MAX_VALUE / perSecond) - 1;
        long lowest = type.kind() == Kind.DATE_TIME ? 0 : first * perSecond;
        Kernel kernel = values -> {
            LocalDate day = day(firstYear, values);
            long shown = 0;
            for (int i = CLOCK_FIELDS; i < 2 * CLOCK_FIELDS; i++) {
                if (!isBetween(values[i], 0, 99)) {
                    return lowest;
                }
                shown = shown * 60 + (Long) values[i];
            }
            if (day == null) {
                return (Long) values[0] > LAST_YEAR ? (last + 1) * perSecond - 1 : lowest;
            }
            long seconds = Math.min(last, clock.secondsWhenShowing(day.toEpochDay() * Moment.DAY_SECONDS + shown));
            long fraction = values.length > 2 * CLOCK_FIELDS ? (Long) values[2 * CLOCK_FIELDS] : 0;
            return Math.max(lowest, seconds * perSecond + Math.max(0, Math.min(fraction, perSecond - 1)));
        };
        return new KernelCall(type, kernel, numbers);
    }

    private static long midnight(WallClock clock, LocalDate day) {
        return clock.secondsWhenShowing(day.toEpochDay() * Moment.DAY_SECONDS);
    }

    /** From a year and a day of it, or from a year, a month and a day. */
    private static @Nullable LocalDate day(int firstYear, Object[] values) {
        if (!isBetween(values[0], firstYear, LAST_YEAR)) {
            return null;
        }
        LocalDate newYear = LocalDate.of(((Long) values[0]).intValue(), 1, 1);
        if (values.length == 2) {
            return isBetween(values[1], 1, 365) ? newYear.plusDays((Long) values[1] - 1) : null;
        }
        return isBetween(values[1], 1, 12) && isBetween(values[2], 1, 31)
                ? newYear.plusMonths((Long) values[1] - 1).plusDays((Long) values[2] - 1)
                : null;
    }

    private static boolean isBetween(Object value, long lowest, long highest) {
        return (Long) value >= lowest && (Long) value <= highest;
    }
}
