package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;

import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The functions that extract a part of a date or time, such as {@code toYear} and {@code toHour}. */
final class DatePartFunctions {
    private static final ParameterType DAY_OR_TEXT =
            new ParameterType("Date, DateTime or String", DATE_OR_TIME.accepts().or(type -> type == SimpleType.STRING));
    private static final String YYYYMMDD = "year({0}) * 10000 + month({0}) * 100 + day({0})";

    static final List<FunctionDefinition> ROWS = List.of(
            part("toYear", DATE_OR_TIME, UINT16, "year({0})"),
            part("toQuarter", DATE_OR_TIME, UINT8, "quarter({0})"),
            part("toMonth", DATE_OR_TIME, UINT8, "month({0})"),
            part("toDayOfMonth", DATE_OR_TIME, UINT8, "day({0})"),
            scalar("toDayOfYear").takes(DATE_OR_TIME).optional(TEXT).by(DatePartFunctions::dayOfYear),
            part("toDaysInMonth", DATE_OR_TIME, UINT8, "day(last_day({0}))"),
            part("toISOYear", DATE_OR_TIME, UINT16, "isoyear({0}) & 65535"),
            part("toISOWeek", DATE_OR_TIME, UINT8, "week({0})"),
            part("toHour", TIME, UINT8, "hour({0})"),
            part("toMinute", TIME, UINT8, "minute({0})"),
            part("toSecond", TIME, UINT8, "second({0})"),
            part("toYYYYMM", DATE_OR_TIME, UINT32, "year({0}) * 100 + month({0})"),
            part("toYYYYMMDD", DATE_OR_TIME, UINT32, YYYYMMDD),
            part(
                    "toYYYYMMDDhhmmss",
                    DATE_OR_TIME,
                    UINT64,
                    "(" + YYYYMMDD + ") * 1000000 + hour({0}) * 10000 + minute({0}) * 100 + second({0})"),
            sinceEpoch("toYearNumSinceEpoch", UINT16, 12),
            sinceEpoch("toMonthNumSinceEpoch", UINT32, 1),
            scalar("toDaysSinceYearZero").takes(DATE_OR_TIME).by(DatePartFunctions::daysSinceYearZero),
            fraction("toMillisecond", UINT16, 1_000_000),
            fraction("toMicrosecond", UINT32, 1000),
            fraction("toNanosecond", UINT32, 1),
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
                    .map(row ->
                            new FunctionDefinition(List.of(names[0]), Set.of(ANY_CASE), row.signature(), row.binder())))
            .toList();

    private DatePartFunctions() {}

    private static FunctionDefinition part(String name, ParameterType parameter, Type result, String sql) {
        return scalar(name)
                .takes(parameter)
                .optional(TEXT)
                .by(arguments ->
                        Terms.let(ZonedTerm.of(arguments, 0, 1).local(), shown -> Terms.sql(result, sql, shown)));
    }

    private static FunctionDefinition sinceEpoch(String name, Type result, long monthsEach) {
        return scalar(name).takes(DATE_OR_TIME).optional(TEXT).by(arguments -> {
            ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
            Term months = Ticks.plus(PeriodStarts.months(moment), Constant.of(-1970 * 12));
            return Casts.to(result, moment.periodCount(UINT16, Ticks.floorDiv(months, monthsEach)));
        });
    }

    private static FunctionDefinition fraction(String name, Type result, long nanoseconds) {
        return scalar(name)
                .takes(TIME)
                .optional(TEXT)
                .by(arguments -> Terms.sql(
                        result,
                        "{0} // " + nanoseconds,
                        ZonedTerm.of(arguments, 0, 1).nanoseconds()));
    }

    /** ClickHouse heeds the zone of a DateTime64 here, but not that of a DateTime. */
    private static Term daysSinceYearZero(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments.get(0));
        Term day = (moment.isExtended() ? moment : new ZonedTerm(moment.term(), null)).day();
        return Terms.sql(UINT32, "{0} - DATE '0000-01-01'", day);
    }

    /** ClickHouse's table of days ends one short of the last Date32. */
    private static Term dayOfYear(Arguments arguments) {
        String missing = arguments.type(0) == SimpleType.DATE32 ? " - CAST({0} = DATE '2299-12-31' AS INTEGER)" : "";
        return Terms.sql(
                UINT16,
                "dayofyear({0})" + missing,
                ZonedTerm.of(arguments, 0, 1).local());
    }

    private static Term dayOfWeek(Arguments arguments) {
        List<String> modes = List.of("isodow({0})", "isodow({0}) - 1", "dayofweek({0})", "dayofweek({0}) + 1");
        return Terms.sql(UINT8, modes.get(mode(arguments) & 3), day(arguments));
    }

    private static FunctionDefinition week(String name, Type result, BiFunction<LocalDate, WeekMode, Long> number) {
        return scalar(name).takes(DAY_OR_TEXT).optional(INTEGER, TEXT).by(arguments -> {
            WeekMode mode = WeekMode.of(mode(arguments));
            return Terms.java(
                    result, values -> number.apply(LocalDate.ofEpochDay((Long) values[0]), mode), day(arguments));
        });
    }

    static int mode(Arguments arguments) {
        return arguments.count() > 1 ? (int) arguments.constantLong(1) : 0;
    }

    private static Term day(Arguments arguments) {
        return arguments.type(0).isText()
                ? ZonedTerm.of(Casts.to(new DateTime64Type(3, ZonedTerm.zoneAt(arguments, 2)), arguments.get(0)))
                        .day()
                : ZonedTerm.of(arguments, 0, 2).day();
    }
}
