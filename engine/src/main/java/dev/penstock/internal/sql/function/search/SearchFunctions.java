package dev.penstock.internal.sql.function.search;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.internal.sql.function.string.StringTerms.TEXT_OR_ENUM;
import static dev.penstock.internal.sql.function.string.StringTerms.UNSIGNED;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.function.string.TextUnit;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Looks for strings in a string. */
public final class SearchFunctions {
    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    Arrays.stream(TextUnit.values())
                            .flatMap(unit -> Stream.of(new SearchMode(unit, false), new SearchMode(unit, true)))
                            .flatMap(SearchFunctions::searching),
                    Stream.of(
                            like("like", false, false),
                            like("notLike", false, true),
                            like("ilike", true, false),
                            like("notILike", true, true),
                            scalar("locate")
                                    .takes(PLAIN_STRING, TEXT)
                                    .optional(UNSIGNED)
                                    .with(ANY_CASE)
                                    .by(SearchFunctions::locate),
                            scalar("instr")
                                    .takes(TEXT, PLAIN_STRING)
                                    .optional(UNSIGNED)
                                    .with(ANY_CASE)
                                    .by(arguments -> arguments.call("positionCaseInsensitive", arguments.all()))))
            .toList();

    private SearchFunctions() {}

    private static Stream<FunctionDefinition> searching(SearchMode mode) {
        return Stream.of(
                scalar(mode.name("position"))
                        .takes(TEXT_OR_ENUM, PLAIN_STRING)
                        .optional(UNSIGNED)
                        .with(ANY_CASE, PROPAGATES_NULLS)
                        .by(arguments -> position(arguments, mode)),
                affix(mode, "startsWith", true),
                affix(mode, "endsWith", false),
                scalar(mode.name("countSubstrings"))
                        .takes(TEXT, PLAIN_STRING)
                        .optional(UNSIGNED)
                        .kernel(UINT64, mode::count),
                scalar(mode.name("hasSubsequence"))
                        .takes(PLAIN_STRING, PLAIN_STRING)
                        .kernel(UINT8, mode::hasSubsequence),
                multiSearch(mode, "Any")
                        .kernel(
                                UINT8,
                                mode.ofPositions(
                                        (positions, from, to) -> Math.min(1, firstIndex(positions, from, to)))),
                multiSearch(mode, "AllPositions").kernel(new ArrayType(UINT64), mode::positions),
                multiSearch(mode, "FirstPosition").kernel(UINT64, mode.ofPositions(SearchFunctions::firstPosition)),
                multiSearch(mode, "FirstIndex").kernel(UINT64, mode.ofPositions(SearchFunctions::firstIndex)));
    }

    private static FunctionDefinition.Builder multiSearch(SearchMode mode, String result) {
        return scalar(mode.name("multiSearch" + result)).takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS);
    }

    private static long firstIndex(LongColumn positions, int from, int to) {
        for (int i = from; i < to; i++) {
            if (positions.getLong(i) > 0) {
                return i - from + 1L;
            }
        }
        return 0;
    }

    private static long firstPosition(LongColumn positions, int from, int to) {
        long first = 0;
        for (int i = from; i < to; i++) {
            long position = positions.getLong(i);
            first = position > 0 && (first == 0 || position < first) ? position : first;
        }
        return first;
    }

    /** Counts matches that do not overlap. The needle is not empty. */
    static long occurrences(byte[] text, int from, int to, byte[] needle, int needleFrom, int needleTo) {
        long count = 0;
        for (int found = Ascii.indexOf(text, from, to, needle, needleFrom, needleTo); found >= 0; count++) {
            found = Ascii.indexOf(text, found + needleTo - needleFrom, to, needle, needleFrom, needleTo);
        }
        return count;
    }

    private static FunctionDefinition like(String name, boolean ignoresCase, boolean negated) {
        return scalar(name)
                .takes(TEXT_OR_ENUM, PLAIN_STRING)
                .with(PROPAGATES_NULLS)
                .by(arguments -> {
                    Term test = like(arguments, ignoresCase);
                    return negated ? Terms.condition("NOT {0?}", test) : test;
                });
    }

    private static Term like(Arguments arguments, boolean ignoresCase) {
        Term text = haystack(arguments);
        Term pattern = arguments.get(1);
        Optional<Bytes> known = StringTerms.constantPattern(arguments, 1);
        if (known.isPresent()) {
            return new LikePattern(known.get(), ignoresCase).test(text);
        }
        Function<Bytes, LikePattern> patterns = Regexp.cached(source -> new LikePattern(source, ignoresCase));
        return StringTerms.java(
                UINT8,
                List.of(text, pattern),
                row -> patterns.apply(row.bytes(1)).matches(row.bytes(0)));
    }

    /** The first argument as text, in a way that keeps a NULL. */
    static Term haystack(Arguments arguments) {
        Term text = arguments.get(0);
        return text.type().isText()
                ? text
                : Terms.sql(STRING, "CASE WHEN {0} IS NOT NULL THEN {1} END", text, StringTerms.text(text));
    }

    private static Term position(Arguments arguments, SearchMode mode) {
        List<Term> operands = new ArrayList<>(arguments.all());
        operands.set(0, haystack(arguments));
        Term general = KernelCall.of(UINT64, mode::position, operands);
        return arguments.count() > 2 || mode.ignoresCase()
                ? general
                : Terms.withKernel(
                        StringTerms.ifAscii(operands.get(0), Terms.sql(UINT64, "instr({0}, {1})", operands), general),
                        general);
    }

    private static Term locate(Arguments arguments) {
        List<Term> swapped = new ArrayList<>(arguments.all());
        Collections.swap(swapped, 0, 1);
        return arguments.call("position", swapped);
    }

    private static FunctionDefinition affix(SearchMode mode, String stem, boolean atStart) {
        return scalar(mode.name(stem)).takes(TEXT, TEXT).with(PROPAGATES_NULLS).by(arguments -> {
            Term general = KernelCall.of(UINT8, input -> mode.hasAffix(input, atStart), arguments.all());
            Term usual = Terms.condition(UINT8, atStart ? "prefix({0}, {1})" : "suffix({0}, {1})", arguments.all());
            return mode.ignoresCase()
                    ? general
                    : Terms.withKernel(StringTerms.ifValidUtf8(List.of(arguments.get(1)), usual, general), general);
        });
    }
}
