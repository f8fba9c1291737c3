package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.NONDETERMINISTIC;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.time.TimePattern.Syntax.JODA;
import static dev.penstock.internal.sql.function.time.TimePattern.Syntax.MYSQL;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionBinder;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.cast.ConversionFunctions;
import dev.penstock.internal.sql.function.time.TimePattern.Syntax;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.spi.TimeZones;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The functions that format and parse times, such as {@code formatDateTime} and {@code parseDateTime}. */
final class TimeTextFunctions {
    private static final ParameterType UNIX_TIME =
            new ParameterType("Integer or DateTime", INTEGER.accepts().or(DATE_OR_TIME.accepts()));

    /** The parts that {@code dateName} takes, in Joda's syntax. */
    private static final Map<String, String> PARTS = Map.of(
            "year",
            "y",
            "month",
            "MMMM",
            "week",
            "w",
            "dayofyear",
            "D",
            "day",
            "d",
            "weekday",
            "EEEE",
            "hour",
            "H",
            "minute",
            "m",
            "second",
            "s");

    static final List<FunctionDefinition> ROWS = Stream.concat(
                    Stream.of(
                            formatting(scalar("formatDateTime", "DATE_FORMAT").with(ANY_CASE), DATE_OR_TIME, MYSQL),
                            formatting(scalar("formatDateTimeInJodaSyntax"), DATE_OR_TIME, JODA),
                            formatting(
                                    scalar("fromUnixTimestamp", "FROM_UNIXTIME").with(ANY_CASE), UNIX_TIME, MYSQL),
                            formatting(scalar("fromUnixTimestampInJodaSyntax"), UNIX_TIME, JODA),
                            scalar("dateName")
                                    .with(ANY_CASE)
                                    .takes(TEXT, DATE_OR_TIME)
                                    .optional(TEXT)
                                    .by(TimeTextFunctions::dateName),
                            scalar("monthName")
                                    .with(ANY_CASE)
                                    .takes(DATE_OR_TIME)
                                    .by(arguments -> format(
                                            ZonedTerm.of(arguments.get(0)).inWholeSeconds(), MYSQL, Bytes.of("%M"))),
                            parsing(scalar("str_to_date").with(ANY_CASE), MYSQL, false, "OrNull"),
                            parsing(scalar("TO_UNIXTIME").with(ANY_CASE), MYSQL, false, "")),
                    Stream.of("", "OrNull", "OrZero").flatMap(TimeTextFunctions::parsers))
            .toList();

    private TimeTextFunctions() {}

    private static FunctionDefinition formatting(FunctionDefinition.Builder row, ParameterType time, Syntax syntax) {
        return row.takes(time, TEXT).optional(TEXT).with(PROPAGATES_NULLS).by(arguments -> {
            ZonedTerm moment = arguments.type(0).isInteger()
                    ? new ZonedTerm(fromSeconds(arguments.get(0)), ZonedTerm.zoneAt(arguments, 2))
                    : ZonedTerm.of(arguments, 0, 2);
            return format(moment, syntax, (Bytes) arguments.constant(arguments.get(1)));
        });
    }

    private static Term fromSeconds(Term number) {
        return IntegerType.of(number.type()).bits() == Long.SIZE
                ? KernelTerms.map(new DateTime64Type(0, null), number, seconds -> Ticks.toDateTime64(0, seconds))
                : KernelTerms.map(DateTimeType.DATE_TIME, number, Ticks::toDateTime);
    }

    private static Term dateName(Arguments arguments) {
        String part = arguments.constantText(0).toLowerCase(Locale.ROOT);
        ZonedTerm moment = ZonedTerm.of(arguments, 1, 2).inWholeSeconds();
        if (part.equals("quarter")) {
            return format(moment, MYSQL, Bytes.of("%Q"));
        }
        String pattern = PARTS.get(part);
        if (pattern == null) {
            throw TimeUnits.unknown(part);
        }
        return format(moment, JODA, Bytes.of(pattern));
    }

    private static Term format(ZonedTerm moment, Syntax syntax, Bytes pattern) {
        TimePatternPrinter printer = new TimePatternPrinter(new TimePattern(syntax, pattern, false).steps(), moment);
        return KernelTerms.of(STRING, Kernels.longToBytes(printer::print), moment.term());
    }

    private static Stream<FunctionDefinition> parsers(String suffix) {
        Stream<FunctionDefinition> byPattern = Stream.of(
                parsing(scalar("parseDateTime" + suffix), MYSQL, false, suffix),
                parsing(scalar("parseDateTime64" + suffix), MYSQL, true, suffix),
                parsing(scalar("parseDateTimeInJodaSyntax" + suffix), JODA, false, suffix),
                parsing(scalar("parseDateTime64InJodaSyntax" + suffix), JODA, true, suffix));
        return Stream.concat(byPattern, Stream.of("", "US").flatMap(region -> bestEffort(region, suffix)));
    }

    private static Stream<FunctionDefinition> bestEffort(String region, String suffix) {
        String ending = "BestEffort" + region + suffix;
        BiFunction<Arguments, Type, Term> parse = (arguments, type) -> parse(
                Casts.to(STRING, arguments.get(0)),
                type,
                ValueParsers.forBestEffort(
                        type,
                        !region.isEmpty(),
                        InstantSource.fixed(arguments.environment().currentMinute())),
                suffix);
        FunctionBinder withScale = arguments ->
                parse.apply(arguments, ConversionFunctions.parsedAs(EpochFunctions.dateTime64(arguments, 1)));
        return Stream.of(
                scalar("parseDateTime" + ending, "parseDateTime32" + ending)
                        .takes(TEXT)
                        .with(PROPAGATES_NULLS, NONDETERMINISTIC)
                        .optional(TEXT)
                        .by(arguments -> parse.apply(arguments, new DateTimeType(ZonedTerm.zoneAt(arguments, 1)))),
                scalar("parseDateTime" + ending)
                        .takes(TEXT, INTEGER)
                        .with(PROPAGATES_NULLS, NONDETERMINISTIC)
                        .optional(TEXT)
                        .by(withScale),
                scalar("parseDateTime64" + ending)
                        .takes(TEXT)
                        .with(PROPAGATES_NULLS, NONDETERMINISTIC)
                        .optional(INTEGER, TEXT)
                        .by(withScale));
    }

    private static FunctionDefinition parsing(
            FunctionDefinition.Builder row, Syntax syntax, boolean keepsFraction, String suffix) {
        String usual = syntax == JODA ? "yyyy-MM-dd HH:mm:ss" : keepsFraction ? "%F %T.%f" : "%F %T";
        return row.takes(TEXT).with(PROPAGATES_NULLS).optional(TEXT, TEXT).by(arguments -> {
            Bytes text = arguments.count() > 1 ? (Bytes) arguments.constant(arguments.get(1)) : Bytes.of(usual);
            TimePattern pattern = new TimePattern(syntax, text, true);
            ZoneId zone = Objects.requireNonNullElse(ZonedTerm.zoneAt(arguments, 2), TimeZones.current());
            Type type = keepsFraction ? new DateTime64Type(pattern.scale(), zone) : new DateTimeType(zone);
            return parse(arguments.get(0), type, new TimePatternParser(pattern, type), suffix);
        });
    }

    private static Term parse(Term given, Type type, ValueParser parser, String suffix) {
        Type result = suffix.equals("OrNull") ? type.nullable() : type;
        Object fallback = DefaultValues.of(result);
        ColumnKernel kernel = input -> {
            BytesColumn texts = input.strings(0);
            NullableColumn times = input.newNullableResult();
            for (int row = 0; row < input.rowCount(); row++) {
                try {
                    parser.parse(texts.data(), texts.start(row), texts.end(row), times.values());
                } catch (DataException e) {
                    if (suffix.isEmpty()) {
                        throw e;
                    }
                    times.append(fallback);
                }
            }
            return times;
        };
        return KernelTerms.of(result, kernel, given);
    }
}
