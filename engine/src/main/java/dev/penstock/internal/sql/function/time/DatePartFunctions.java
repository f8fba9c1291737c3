package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;

import com.google.common.collect.Sets;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The functions that extract a part of a date or time, such as {@code toYear} and {@code toHour}. */
final class DatePartFunctions {
    private static final ParameterType DAY_OR_TEXT =
            new ParameterType("Date, DateTime or String", DATE_OR_TIME.accepts().or(type -> type == SimpleType.STRING));
    private static final LocalDate LAST_DATE32 = LocalDate.of(2299, 12, 31);

    static final List<FunctionDefinition> ROWS = List.of(
            growing("toYear", UINT16, LocalDate::getYear),
            ofDate("toQuarter", UINT8, date -> date.get(IsoFields.QUARTER_OF_YEAR)),
            ofDate("toMonth", UINT8, LocalDate::getMonthValue),
            ofDate("toDayOfMonth", UINT8, LocalDate::getDayOfMonth),
            row("toDayOfYear", DATE_OR_TIME).by(DatePartFunctions::dayOfYear),
            ofDate("toDaysInMonth", UINT8, LocalDate::lengthOfMonth),
            ofDate("toISOYear", UINT16, date -> UINT16.wrap(date.get(IsoFields.WEEK_BASED_YEAR))),
            ofDate("toISOWeek", UINT8, date -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR)),
            ofValue("toHour", TIME, UINT8, reader -> value -> reader.secondOfDay(value) / 3600),
            ofValue("toMinute", TIME, UINT8, reader -> value -> reader.secondOfDay(value) / 60 % 60),
            ofValue("toSecond", TIME, UINT8, reader -> value -> reader.secondOfDay(value) % 60),
            growing("toYYYYMM", UINT32, date -> digits(date) / 100),
            growing("toYYYYMMDD", UINT32, DatePartFunctions::digits),
            ofValue("toYYYYMMDDhhmmss", DATE_OR_TIME, UINT64, reader -> value -> digits(reader.localSeconds(value))),
            sinceEpoch("toYearNumSinceEpoch", UINT16, 12),
            sinceEpoch("toMonthNumSinceEpoch", UINT32, 1),
            scalar("toDaysSinceYearZero").takes(DATE_OR_TIME).optional(TEXT).by(DatePartFunctions::daysSinceYearZero),
            ofValue("toMillisecond", TIME, UINT16, reader -> value -> reader.nanoseconds(value) / 1_000_000),
            ofValue("toMicrosecond", TIME, UINT32, reader -> value -> reader.nanoseconds(value) / 1000),
            ofValue("toNanosecond", TIME, UINT32, reader -> reader::nanoseconds),
            scalar("toDayOfWeek").takes(DAY_OR_TEXT).optional(INTEGER, TEXT).by(DatePartFunctions::dayOfWeek),
            week("toWeek", UINT8, (day, mode) -> mode.week(day)),
            week("toYearWeek", UINT32, (day, mode) -> mode.yearAndWeek(day)));

    /** MySQL's names, which match in any case while ClickHouse's own do not. */
    static final List<FunctionDefinition> ALIASES = Stream.of(
                    "YEAR toYear",
                    "QUARTER toQuarter",
                    "MONTH toMonth",
                    "DAY toDayOfMonth",
                    "DAYOFMONTH toDayOfMonth",
                    "DAYOFYEAR toDayOfYear",
                    "DAYOFWEEK toDayOfWeek",
                    "HOUR toHour",
                    "MINUTE toMinute",
                    "SECOND toSecond",
                    "MILLISECOND toMillisecond",
                    "MICROSECOND toMicrosecond",
                    "NANOSECOND toNanosecond",
                    "TO_DAYS toDaysSinceYearZero",
                    "week toWeek",
                    "yearweek toYearWeek")
            .map(pair -> pair.split(" ", 2))
            .flatMap(names -> ROWS.stream()
                    .filter(row -> row.name().equals(names[1]))
                    .map(row -> new FunctionDefinition(
                            List.of(names[0]),
                            Sets.union(row.options(), Set.of(ANY_CASE)),
                            row.signature(),
                            row.binder(),
                            row.monotonicity())))
            .toList();

    private DatePartFunctions() {}

    private static FunctionDefinition.Builder row(String name, ParameterType parameter) {
        return scalar(name).takes(parameter).optional(TEXT).with(PROPAGATES_NULLS);
    }

    private static FunctionDefinition ofDate(String name, Type result, ToLongFunction<LocalDate> part) {
        return row(name, DATE_OR_TIME)
                .by(arguments -> ZonedTerm.of(arguments, 0, 1)
                        .mapDay(result, day -> part.applyAsLong(LocalDate.ofEpochDay(day))));
    }

    private static FunctionDefinition growing(String name, Type result, ToLongFunction<LocalDate> part) {
        return ofDate(name, result, part).monotonic(TimeMonotonicity.ofDate(part));
    }

    private static FunctionDefinition ofValue(
            String name, ParameterType parameter, Type result, Function<TimeReader, LongUnaryOperator> part) {
        return row(name, parameter).by(arguments -> {
            ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
            return moment.map(result, part.apply(moment.reader()));
        });
    }

    private static long digits(LocalDate date) {
        return date.getYear() * 10_000L + date.getMonthValue() * 100L + date.getDayOfMonth();
    }

    private static long digits(long localSeconds) {
        long second = Math.floorMod(localSeconds, Ticks.DAY_SECONDS);
        return digits(LocalDate.ofEpochDay(Math.floorDiv(localSeconds, Ticks.DAY_SECONDS))) * 1_000_000
                + second / 3600 * 10_000
                + second / 60 % 60 * 100
                + second % 60;
    }

    private static FunctionDefinition sinceEpoch(String name, Type result, long monthsEach) {
        return row(name, DATE_OR_TIME).by(arguments -> {
            ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
            LongUnaryOperator count = moment.periodCount(UINT16);
            return moment.mapDay(
                    result, day -> count.applyAsLong(Math.floorDiv(PeriodStarts.months(day) - 1970 * 12, monthsEach)));
        });
    }

    /** ClickHouse heeds the zone of a DateTime64 here, but not that of a DateTime. */
    private static Term daysSinceYearZero(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
        return (moment.isExtended() ? moment : new ZonedTerm(moment.term(), null))
                .mapDay(UINT32, day -> day - Ticks.FIRST_DAY);
    }

    /** ClickHouse's table of days ends one short of the last Date32. */
    private static Term dayOfYear(Arguments arguments) {
        boolean isDate32 = arguments.type(0) == SimpleType.DATE32;
        return ZonedTerm.of(arguments, 0, 1).mapDay(UINT16, day -> {
            LocalDate date = LocalDate.ofEpochDay(day);
            return date.getDayOfYear() - (isDate32 && date.equals(LAST_DATE32) ? 1L : 0L);
        });
    }

    /** The modes count from Monday as 1, Monday as 0, Sunday as 0 and Sunday as 1. */
    private static Term dayOfWeek(Arguments arguments) {
        int mode = mode(arguments) & 3;
        long first = mode == 0 || mode == 3 ? 1 : 0;
        return dayOrText(arguments).mapDay(UINT8, day -> first + day - PeriodStarts.startOfWeek(day, mode < 2));
    }

    private static FunctionDefinition week(String name, Type result, BiFunction<LocalDate, WeekMode, Long> number) {
        return scalar(name).takes(DAY_OR_TEXT).optional(INTEGER, TEXT).by(arguments -> {
            WeekMode mode = WeekMode.of(mode(arguments));
            return dayOrText(arguments).mapDay(result, day -> number.apply(LocalDate.ofEpochDay(day), mode));
        });
    }

    static int mode(Arguments arguments) {
        return arguments.count() > 1 ? (int) arguments.constantLong(1) : 0;
    }

    private static ZonedTerm dayOrText(Arguments arguments) {
        return arguments.type(0).isText()
                ? ZonedTerm.of(Casts.to(new DateTime64Type(3, ZonedTerm.zoneAt(arguments, 2)), arguments.get(0)))
                : ZonedTerm.of(arguments, 0, 2);
    }
}
