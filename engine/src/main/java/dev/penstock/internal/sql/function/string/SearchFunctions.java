package dev.penstock.internal.sql.function.string;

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

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** Looks for strings in a string. */
public final class SearchFunctions {
    /** One of the four ways to search, each with functions of its own. */
    private record Mode(TextUnit unit, boolean ignoresCase) {
        String name(String stem) {
            return stem + (ignoresCase ? "CaseInsensitive" : "") + unit.suffix();
        }

        String fold(String raw) {
            return ignoresCase ? unit.fold(raw) : raw;
        }

        /** ClickHouse cannot change the case of a needle that is not UTF-8, and finds it nowhere. */
        boolean canFind(String needle) {
            return unit == TextUnit.BYTE || !ignoresCase || StringTerms.isValidUtf8(StringTerms.bytes(needle));
        }

        /** For the first two operands, where they are ASCII. */
        String sql(String function) {
            return function + (ignoresCase ? "(lower({0}), lower({1}))" : "({0}, {1})");
        }

        /** Counts from 1, and is 0 where the needle is not found. */
        long position(String haystack, String needle, long start) {
            String folded = fold(haystack);
            long skipped = start == 0 ? 0 : start - 1;
            if (!canFind(needle) || skipped < 0 || skipped > unit.length(folded)) {
                return 0;
            }
            int found = folded.indexOf(fold(needle), unit.skip(folded, 0, skipped));
            return found < 0 ? 0 : unit.length(folded.substring(0, found)) + 1;
        }

        List<Long> positions(KernelArguments row) {
            String haystack = row.text(0);
            return row.texts(1).stream()
                    .map(needle -> haystack.isEmpty() ? 0 : position(haystack, needle, 1))
                    .toList();
        }
    }

    public static final List<FunctionDefinition> ROWS = Stream.concat(
                    Arrays.stream(TextUnit.values())
                            .flatMap(unit -> Stream.of(new Mode(unit, false), new Mode(unit, true)))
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

    private static Stream<FunctionDefinition> searching(Mode mode) {
        return Stream.of(
                scalar(mode.name("position"))
                        .takes(TEXT_OR_ENUM, PLAIN_STRING)
                        .optional(UNSIGNED)
                        .with(ANY_CASE, PROPAGATES_NULLS)
                        .by(arguments -> position(arguments, mode)),
                affix(mode, "startsWith", "prefix", String::startsWith),
                affix(mode, "endsWith", "suffix", String::endsWith),
                scalar(mode.name("countSubstrings"))
                        .takes(TEXT, PLAIN_STRING)
                        .optional(UNSIGNED)
                        .java(UINT64, StringTerms.kernel(row -> count(mode, row))),
                scalar(mode.name("hasSubsequence"))
                        .takes(PLAIN_STRING, PLAIN_STRING)
                        .java(UINT8, StringTerms.kernel(row -> hasSubsequence(mode, row))),
                scalar(mode.name("multiSearchAny"))
                        .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                        .java(
                                UINT8,
                                StringTerms.kernel(
                                        row -> mode.positions(row).stream().anyMatch(position -> position > 0))),
                scalar(mode.name("multiSearchAllPositions"))
                        .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                        .java(new ArrayType(UINT64), StringTerms.kernel(mode::positions)),
                scalar(mode.name("multiSearchFirstPosition"))
                        .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                        .java(
                                UINT64,
                                StringTerms.kernel(row -> mode.positions(row).stream()
                                        .filter(position -> position > 0)
                                        .min(Comparator.naturalOrder())
                                        .orElse(0L))),
                scalar(mode.name("multiSearchFirstIndex"))
                        .takes(PLAIN_STRING, StringTerms.ARRAY_OF_STRINGS)
                        .java(
                                UINT64,
                                StringTerms.kernel(
                                        row -> 1 + Iterables.indexOf(mode.positions(row), position -> position > 0))));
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

    private static Term position(Arguments arguments, Mode mode) {
        List<Term> operands = new ArrayList<>(arguments.all());
        operands.set(0, haystack(arguments));
        Term general =
                StringTerms.java(UINT64, operands, row -> mode.position(row.text(0), row.text(1), row.number(2, 1)));
        return arguments.count() > 2
                ? general
                : StringTerms.ifAscii(operands.get(0), Terms.sql(UINT64, mode.sql("instr"), operands), general);
    }

    private static Term locate(Arguments arguments) {
        List<Term> swapped = new ArrayList<>(arguments.all());
        Collections.swap(swapped, 0, 1);
        return arguments.call("position", swapped);
    }

    private static FunctionDefinition affix(
            Mode mode, String stem, String sqlFunction, BiPredicate<String, String> test) {
        return scalar(mode.name(stem)).takes(TEXT, TEXT).with(PROPAGATES_NULLS).by(arguments -> {
            Term usual = Terms.condition(UINT8, mode.sql(sqlFunction), arguments.all());
            Term general = StringTerms.java(
                    UINT8,
                    arguments.all(),
                    row -> mode.canFind(row.text(1)) && test.test(mode.fold(row.text(0)), mode.fold(row.text(1))));
            return mode.ignoresCase()
                    ? StringTerms.ifAscii(arguments.get(0), usual, general)
                    : StringTerms.ifValidUtf8(List.of(arguments.get(1)), usual, general);
        });
    }

    private static int count(Mode mode, KernelArguments row) {
        String haystack = mode.fold(row.text(0));
        String needle = mode.fold(row.text(1));
        long start = row.number(2, 1);
        int from = start < 0 ? haystack.length() : mode.unit().skip(haystack, 0, Math.max(start - 1, 0));
        return needle.isEmpty() || !mode.canFind(needle)
                ? 0
                : SplitFunctions.split(haystack.substring(from), needle).size() - 1;
    }

    private static boolean hasSubsequence(Mode mode, KernelArguments row) {
        String haystack = mode.fold(row.text(0));
        if (mode.unit() == TextUnit.CHARACTER && !StringTerms.isValidUtf8(row.bytes(1))) {
            return false;
        }
        int from = 0;
        for (String unit : mode.unit().split(mode.fold(row.text(1)))) {
            int found = haystack.indexOf(unit, from);
            if (found < 0) {
                return false;
            }
            from = found + unit.length();
        }
        return true;
    }
}
