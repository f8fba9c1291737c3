package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.internal.sql.function.string.StringTerms.TEXT_OR_ENUM;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ZERO_ARRAY_OR_TUPLE_INDEX;

import com.google.common.base.CharMatcher;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Takes a part of a string. */
public final class SubstringFunctions {
    /** Beyond the length of any string, and small enough that sums of offsets cannot overflow. */
    private static final long FAR = Integer.MAX_VALUE;

    public static final List<FunctionDefinition> ROWS = Stream.of(
                    Arrays.stream(TextUnit.values()).flatMap(SubstringFunctions::counting),
                    Stream.of(
                            trim("trim", "trimBoth", CharMatcher::trimFrom),
                            trim("ltrim", "trimLeft", CharMatcher::trimLeadingFrom),
                            trim("rtrim", "trimRight", CharMatcher::trimTrailingFrom),
                            scalar("basename")
                                    .takes(PLAIN_STRING)
                                    .with(PROPAGATES_NULLS)
                                    .sql(STRING, "regexp_extract({0}, '[^/\\\\]*$')"),
                            scalar("firstLine")
                                    .takes(PLAIN_STRING)
                                    .with(PROPAGATES_NULLS)
                                    .sql(STRING, "regexp_extract({0}, '^[^\\r\\n]*')")))
            .flatMap(rows -> rows)
            .toList();

    private SubstringFunctions() {}

    private static Stream<FunctionDefinition> counting(TextUnit unit) {
        boolean bytes = unit == TextUnit.BYTE;
        return Stream.of(
                (bytes ? scalar("substring", "substr", "mid", "byteSlice").with(ANY_CASE) : scalar("substringUTF8"))
                        .takes(TEXT_OR_ENUM, NUMBER)
                        .optional(NUMBER)
                        .by(arguments -> substring(arguments, unit)),
                end("left", unit, (raw, count) -> slice(unit, raw, 1, count)),
                end("right", unit, (raw, count) -> slice(unit, raw, count < 0 ? 1 - count : -count, FAR * 2)),
                (bytes ? scalar("substringIndex", "substring_index").with(ANY_CASE) : scalar("substringIndexUTF8"))
                        .takes(PLAIN_STRING, PLAIN_STRING, INTEGER)
                        .with(PROPAGATES_NULLS)
                        .by(arguments -> substringIndex(arguments, unit)));
    }

    private static Term substring(Arguments arguments, TextUnit unit) {
        Term offset = Casts.to(INT64, arguments.get(1));
        if (!arguments.get(0).traits().isConstant()
                && offset instanceof Constant constant
                && Objects.equals(constant.value(), 0L)) {
            throw new PenstockException(ZERO_ARRAY_OR_TUPLE_INDEX, "Offsets in a string start at 1, not at 0");
        }
        Term length = arguments.count() > 2 ? Casts.to(INT64, arguments.get(2)) : Constant.of(FAR);
        return Terms.let(StringTerms.text(arguments.get(0)), text -> {
            List<Term> operands = List.of(text, offset, length);
            return StringTerms.either(
                    Terms.condition(
                            "strlen({0}) = length({0}) AND {1} BETWEEN 1 AND {3} AND {2} BETWEEN 0 AND {3}",
                            text, offset, length, Constant.of(FAR)),
                    Terms.sql(STRING, "substring({0}, {1}, {2})", operands),
                    StringTerms.java(
                            STRING, operands, row -> slice(unit, row.text(0), near(row.number(1)), row.number(2))));
        });
    }

    /** A negative offset counts from the end, and a negative length leaves so much off the end. */
    private static String slice(TextUnit unit, String raw, long offset, long length) {
        if (offset == 0) {
            return "";
        }
        boolean bytes = unit == TextUnit.BYTE || raw.chars().allMatch(character -> character < 0x80);
        int start = offset > 0 ? unit.skip(raw, 0, offset - 1) : unit.skipBack(raw, -offset);
        // What lies before the start of the string counts towards the length, unless ClickHouse walks characters.
        long missing = bytes ? Math.max(0, -offset - raw.length()) : 0;
        int end;
        if (length >= 0) {
            end = unit.skip(raw, start, Math.max(0, length >= FAR ? FAR : length - missing));
        } else if (bytes || offset > 0) {
            end = unit.skipBack(raw, -near(length));
        } else {
            end = unit.skip(raw, start, Math.max(0, near(length) - offset));
        }
        return raw.substring(start, Math.max(start, end));
    }

    private static long near(long number) {
        return Math.max(-FAR, Math.min(FAR, number));
    }

    private static FunctionDefinition end(String side, TextUnit unit, BiFunction<String, Long, String> function) {
        return scalar(side + unit.suffix()).takes(TEXT, NUMBER).with(ANY_CASE).by(arguments -> {
            List<Term> operands = List.of(arguments.get(0), Casts.to(INT64, arguments.get(1)));
            return StringTerms.ifAscii(
                    arguments.get(0),
                    Terms.sql(STRING, side + "({0}, greatest(least({1}, " + FAR + "), -" + FAR + "))", operands),
                    StringTerms.java(STRING, operands, row -> function.apply(row.text(0), near(row.number(1)))));
        });
    }

    private static Term substringIndex(Arguments arguments, TextUnit unit) {
        String delimiter = StringTerms.raw(arguments.constant(arguments.get(1)));
        if (unit.length(delimiter) != 1) {
            throw new PenstockException(BAD_ARGUMENTS, "The delimiter of substringIndex must be a single character");
        }
        return StringTerms.java(STRING, arguments.all(), row -> {
            List<String> parts = SplitFunctions.split(row.text(0), delimiter);
            int count = (int) Math.min(Math.abs(near(row.number(2))), parts.size());
            int first = row.number(2) < 0 ? parts.size() - count : 0;
            return String.join(delimiter, parts.subList(first, first + count));
        });
    }

    private static FunctionDefinition trim(
            String sqlFunction, String name, BiFunction<CharMatcher, String, String> trimmer) {
        return scalar(name, sqlFunction)
                .takes(TEXT)
                .optional(PLAIN_STRING)
                .with(ANY_CASE, PROPAGATES_NULLS)
                .by(arguments -> {
                    Bytes set = arguments.count() > 1 ? (Bytes) arguments.constant(arguments.get(1)) : Bytes.of(" ");
                    List<Term> operands = List.of(arguments.get(0), new Constant(STRING, set));
                    if (StringTerms.isAscii(set)) {
                        return Terms.sql(STRING, sqlFunction + "({0}, {1})", operands);
                    }
                    CharMatcher trimmed = CharMatcher.anyOf(StringTerms.raw(set));
                    return StringTerms.java(STRING, operands, row -> trimmer.apply(trimmed, row.text(0)));
                });
    }
}
