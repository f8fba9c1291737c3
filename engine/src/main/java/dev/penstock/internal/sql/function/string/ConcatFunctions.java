package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_STRING_SIZE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds a string from pieces. */
public final class ConcatFunctions {
    private static final long MOST_REPEATS = 1_000_000;

    private static final Pattern FORMAT_PIECE = Pattern.compile("\\{\\{|}}|\\{(\\d{0,9})}|[^{}]+|([{}])");

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("concat", "concatAssumeInjective")
                    .repeated(ANY)
                    .with(ANY_CASE)
                    .by(arguments ->
                            arguments.count() == 1 ? Casts.to(STRING, arguments.get(0)) : concat(arguments.all())),
            scalar("concatWithSeparator", "concat_ws", "concatWithSeparatorAssumeInjective")
                    .takes(TEXT)
                    .repeated(ANY)
                    .with(ANY_CASE)
                    .by(arguments -> concat(arguments.all().stream()
                            .skip(1)
                            .flatMap(piece -> Stream.of(arguments.get(0), piece))
                            .skip(1)
                            .toList())),
            scalar("format").takes(PLAIN_STRING, ANY).repeated(ANY).by(ConcatFunctions::format),
            scalar("arrayStringConcat", "array_to_string")
                    .takes(ARRAY)
                    .optional(PLAIN_STRING)
                    .by(ConcatFunctions::join),
            scalar("repeat")
                    .takes(PLAIN_STRING, INTEGER)
                    .with(ANY_CASE)
                    .by(arguments -> repeat(arguments.get(0), arguments.get(1))),
            scalar("space").takes(INTEGER).with(ANY_CASE).by(arguments -> repeat(Constant.of(" "), arguments.get(0))),
            pad(TextUnit.BYTE, true, "leftPad", "lpad"),
            pad(TextUnit.BYTE, false, "rightPad", "rpad"),
            pad(TextUnit.CHARACTER, true, "leftPadUTF8"),
            pad(TextUnit.CHARACTER, false, "rightPadUTF8"),
            scalar("appendTrailingCharIfAbsent")
                    .takes(PLAIN_STRING, PLAIN_STRING)
                    .by(ConcatFunctions::appendIfAbsent));

    private ConcatFunctions() {}

    /** It is a kernel because stray bytes can join into a character, which SQL would have to test each piece for. */
    private static Term concat(List<Term> values) {
        return values.isEmpty()
                ? Constant.of("")
                : KernelCall.of(
                        STRING,
                        ConcatFunctions::concat,
                        values.stream().map(StringTerms::text).toList());
    }

    private static Column concat(KernelInput input) {
        BytesColumn[] pieces = input.columns().toArray(BytesColumn[]::new);
        int rowCount = input.rowCount();
        BytesColumn result = BytesColumn.withCapacity(
                rowCount,
                Math.toIntExact(Arrays.stream(pieces)
                        .mapToLong(piece -> piece.start(rowCount))
                        .sum()));
        for (int row = 0; row < rowCount; row++) {
            for (BytesColumn piece : pieces) {
                result.write(piece, row);
            }
            result.endValue();
        }
        return result;
    }

    private static Term format(Arguments arguments) {
        List<Term> pieces = new ArrayList<>();
        Set<Boolean> numberings = new HashSet<>();
        int next = 0;
        Matcher piece = FORMAT_PIECE.matcher(StringTerms.raw(arguments.constant(arguments.get(0))));
        while (piece.find()) {
            String number = piece.group(1);
            if (piece.group(2) != null) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "A brace in a format must be doubled, or be part of {} or of {0}");
            }
            if (number == null) {
                String literal = piece.group().replace("{{", "{").replace("}}", "}");
                pieces.add(new Constant(STRING, StringTerms.bytes(literal)));
                continue;
            }
            numberings.add(number.isEmpty());
            int index = 1 + (number.isEmpty() ? next++ : Integer.parseInt(number));
            if (numberings.size() > 1 || index >= arguments.count()) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "A format needs an argument for each placeholder, and numbers on all or none");
            }
            pieces.add(arguments.get(index));
        }
        return concat(pieces);
    }

    /** Leaves out NULLs, and the padding of a FixedString. */
    private static Term join(Arguments arguments) {
        Type element = ((ArrayType) arguments.type(0)).element();
        Term pieces = element.bare() == STRING
                ? arguments.get(0)
                : Terms.mapElements(arguments.get(0), value -> Casts.to(STRING.nullable(), value));
        Bytes separator = arguments.count() > 1 ? (Bytes) arguments.constant(arguments.get(1)) : Bytes.EMPTY;
        return Terms.kernel(STRING, input -> join(input.arrays(0), separator), pieces);
    }

    private static Column join(ArrayColumn arrays, Bytes separator) {
        BytesColumn pieces = (BytesColumn) NullableColumn.valuesOf(arrays.elements());
        return BytesColumn.of(arrays.size(), (row, result) -> {
            Bytes before = Bytes.EMPTY;
            for (int i = arrays.start(row); i < arrays.end(row); i++) {
                if (!(arrays.elements() instanceof NullableColumn nullable && nullable.isNull(i))) {
                    result.write(before);
                    result.write(pieces, i);
                    before = separator;
                }
            }
        });
    }

    private static Term repeat(Term text, Term times) {
        // The test is inside the call, since DuckDB computes a constant even in a branch that is not taken.
        return whole(Terms.sql(
                STRING,
                "repeat({0}, CASE WHEN {1} <= 0 THEN 0 WHEN {1} > %d THEN {2} WHEN strlen({0}) * CAST({1} AS BIGINT) > %d THEN {2}"
                                .formatted(MOST_REPEATS, StringTerms.LARGEST_RESULT_BYTES)
                        + " ELSE CAST({1} AS BIGINT) END)",
                text,
                Casts.to(IntegerType.of(times.type()), times),
                Terms.failure(
                        IntegerType.INT64,
                        TOO_LARGE_STRING_SIZE,
                        "A string can be repeated at most " + MOST_REPEATS + " times, and to at most "
                                + (StringTerms.LARGEST_RESULT_BYTES >> 20) + " MiB")));
    }

    private static Term whole(Term joined) {
        return Terms.let(joined, text -> StringTerms.ifValidUtf8(List.of(text), text, StringTerms.rejoined(text)));
    }

    private static FunctionDefinition pad(TextUnit unit, boolean left, String... names) {
        return scalar(names)
                .takes(TEXT, INTEGER)
                .optional(PLAIN_STRING)
                .with(ANY_CASE, PROPAGATES_NULLS)
                .with(FunctionDefinition.Option.NEVER_FOLDS)
                .by(arguments -> {
                    Bytes given = arguments.count() > 2 ? (Bytes) arguments.constant(arguments.get(2)) : Bytes.EMPTY;
                    List<Bytes> filler = unit.split(given.length() == 0 ? Bytes.of(" ") : given);
                    return Terms.kernel(
                            STRING,
                            input -> padded(unit, input.strings(0), input.longs(1), filler, left),
                            arguments.get(0),
                            arguments.get(1));
                });
    }

    private static Column padded(
            TextUnit unit, BytesColumn texts, LongColumn lengths, List<Bytes> filler, boolean left) {
        return BytesColumn.of(texts.size(), (row, result) -> {
            long length = lengths.getLong(row);
            if (length < 0 || length > MOST_REPEATS) {
                throw new DataException(
                        length < 0 ? INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE : TOO_LARGE_STRING_SIZE,
                        "A string can be padded to a length from 0 to " + MOST_REPEATS + ", not to " + length);
            }
            int from = texts.start(row);
            int missing = (int) length - unit.length(texts.data(), from, texts.end(row));
            int to = missing > 0 ? texts.end(row) : unit.after(texts.data(), from, texts.end(row), length);
            result.write(texts.data(), from, left ? from : to);
            for (int i = 0; i < missing; i++) {
                result.write(filler.get(i % filler.size()));
            }
            result.write(texts.data(), left ? from : to, to);
        });
    }

    private static Term appendIfAbsent(Arguments arguments) {
        Bytes last = (Bytes) arguments.constant(arguments.get(1));
        if (last.length() != 1) {
            throw new PenstockException(BAD_ARGUMENTS, "appendTrailingCharIfAbsent appends a string of one byte");
        }
        ColumnKernel kernel = Kernels.bytesToBytes((text, from, to, result) -> {
            result.write(text, from, to);
            if (from < to && text[to - 1] != last.array()[0]) {
                result.write(last);
            }
        });
        return Terms.kernel(STRING, kernel, arguments.get(0));
    }
}
