package dev.penstock.internal.sql.function.search;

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

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.function.string.TextUnit;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** Takes a part of a string. */
public final class SubstringFunctions {
    /** Beyond the length of any string, and small enough that sums of offsets cannot overflow. */
    private static final long FAR = Integer.MAX_VALUE;

    public static final List<FunctionDefinition> ROWS = Stream.of(
                    Arrays.stream(TextUnit.values()).flatMap(SubstringFunctions::counting),
                    Stream.of(
                            trim("trim", "trimBoth", true, true),
                            trim("ltrim", "trimLeft", true, false),
                            trim("rtrim", "trimRight", false, true),
                            scalar("basename")
                                    .takes(PLAIN_STRING)
                                    .kernel(STRING, Kernels.bytesToSlice(SubstringFunctions::basename)),
                            scalar("firstLine")
                                    .takes(PLAIN_STRING)
                                    .kernel(
                                            STRING,
                                            Kernels.bytesToSlice((text, from, to) ->
                                                    Kernels.slice(from, Ascii.find(text, from, to, '\r', '\n'))))))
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
                end("left", unit, count -> 1, count -> count),
                end("right", unit, count -> count < 0 ? 1 - count : -count, count -> FAR),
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
        ColumnKernel kernel = input -> {
            BytesColumn texts = input.strings(0);
            LongColumn offsets = input.longs(1);
            LongColumn lengths = input.longs(2);
            return BytesColumn.of(
                    input.rowCount(),
                    (row, result) ->
                            writeSlice(unit, texts, row, near(offsets.getLong(row)), lengths.getLong(row), result));
        };
        return Terms.kernel(STRING, kernel, StringTerms.text(arguments.get(0)), offset, length);
    }

    /** A negative offset counts from the end, and a negative length leaves so much off the end. */
    private static void writeSlice(
            TextUnit given, BytesColumn texts, int row, long offset, long length, BytesColumn result) {
        if (offset == 0) {
            return;
        }
        byte[] text = texts.data();
        int from = texts.start(row);
        int to = texts.end(row);
        boolean bytes = given.countsBytes(text, from, to);
        TextUnit unit = bytes ? TextUnit.BYTE : given;
        int start = offset > 0 ? unit.skip(text, from, to, offset - 1) : unit.skipBack(text, from, to, -offset);
        // What lies before the start of the string counts towards the length, unless ClickHouse walks characters.
        long missing = bytes ? Math.max(0, -offset - (to - from)) : 0;
        int end;
        if (length >= 0) {
            end = unit.skip(text, start, to, Math.max(0, length >= FAR ? FAR : length - missing));
        } else if (bytes || offset > 0) {
            end = unit.skipBack(text, from, to, -near(length));
        } else {
            end = unit.skip(text, start, to, Math.max(0, near(length) - offset));
        }
        result.write(text, start, Math.max(start, end));
    }

    private static long near(long number) {
        return Math.max(-FAR, Math.min(FAR, number));
    }

    /** The offset and the length of the slice follow from the count. */
    private static FunctionDefinition end(
            String side, TextUnit unit, LongUnaryOperator offset, LongUnaryOperator length) {
        ColumnKernel kernel = input -> {
            BytesColumn texts = input.strings(0);
            LongColumn counts = input.longs(1);
            return BytesColumn.of(input.rowCount(), (row, result) -> {
                long count = near(counts.getLong(row));
                writeSlice(unit, texts, row, offset.applyAsLong(count), length.applyAsLong(count), result);
            });
        };
        return scalar(side + unit.suffix())
                .takes(TEXT, NUMBER)
                .with(ANY_CASE)
                .by(arguments -> Terms.kernel(STRING, kernel, arguments.get(0), Casts.to(INT64, arguments.get(1))));
    }

    private static Term substringIndex(Arguments arguments, TextUnit unit) {
        Bytes delimiter = (Bytes) arguments.constant(arguments.get(1));
        if (unit.length(delimiter.array(), 0, delimiter.length()) != 1) {
            throw new PenstockException(BAD_ARGUMENTS, "The delimiter of substringIndex must be a single character");
        }
        ColumnKernel kernel = input -> {
            BytesColumn texts = input.strings(0);
            LongColumn counts = input.longs(1);
            return BytesColumn.of(
                    input.rowCount(),
                    (row, result) -> writeParts(
                            texts.data(),
                            texts.start(row),
                            texts.end(row),
                            delimiter,
                            near(counts.getLong(row)),
                            result));
        };
        return Terms.kernel(STRING, kernel, arguments.get(0), arguments.get(2));
    }

    /** The first so many parts between delimiters, or for a negative count the last. */
    private static void writeParts(byte[] text, int from, int to, Bytes delimiter, long count, BytesColumn result) {
        long passed = count >= 0
                ? count
                : SearchFunctions.occurrences(text, from, to, delimiter.array(), 0, delimiter.length()) + 1 + count;
        int next = from;
        for (long i = 0; i < passed; i++) {
            int found = Ascii.indexOf(text, next, to, delimiter);
            if (found < 0) {
                result.write(text, from, to);
                return;
            }
            next = found + delimiter.length();
        }
        if (count < 0) {
            result.write(text, next, to);
        } else if (count > 0) {
            result.write(text, from, next - delimiter.length());
        }
    }

    private static long basename(byte[] path, int from, int to) {
        int start = to;
        while (start > from && path[start - 1] != '/' && path[start - 1] != '\\') {
            start--;
        }
        return Kernels.slice(start, to);
    }

    private static FunctionDefinition trim(String alias, String name, boolean left, boolean right) {
        return scalar(name, alias)
                .takes(TEXT)
                .optional(PLAIN_STRING)
                .with(ANY_CASE, PROPAGATES_NULLS)
                .by(arguments -> {
                    String set = arguments.count() > 1 ? StringTerms.raw(arguments.constant(arguments.get(1))) : " ";
                    boolean[] trimmed = StringTerms.byteSet(unit -> set.indexOf(unit) >= 0);
                    ColumnKernel kernel = Kernels.bytesToSlice((text, from, to) -> {
                        int start = from;
                        int end = to;
                        while (left && start < end && trimmed[text[start] & 0xFF]) {
                            start++;
                        }
                        while (right && start < end && trimmed[text[end - 1] & 0xFF]) {
                            end--;
                        }
                        return Kernels.slice(start, end);
                    });
                    return Terms.kernel(STRING, kernel, arguments.get(0));
                });
    }
}
