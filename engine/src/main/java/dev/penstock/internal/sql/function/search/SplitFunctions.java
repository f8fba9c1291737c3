package dev.penstock.internal.sql.function.search;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.internal.sql.function.string.StringTerms.STRINGS;
import static dev.penstock.internal.sql.function.string.StringTerms.UNSIGNED;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.WordTokens;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.string.StringTerms;
import dev.penstock.internal.sql.function.string.TextUnit;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;

/** Cuts a string into an array. As in ClickHouse, a NULL is cut as the empty string is. */
public final class SplitFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            separated("splitByChar", (separator, text) -> {
                if (separator.length() != 1) {
                    throw new PenstockException(
                            BAD_ARGUMENTS, "The separator of splitByChar must be one byte. Use splitByString");
                }
                return byString(separator, text);
            }),
            separated("splitByString", SplitFunctions::byString),
            separated("splitByRegexp", SplitFunctions::byRegexp),
            runsOf(unit -> !Ascii.isSpace(unit), "splitByWhitespace"),
            runsOf(
                    unit -> !Ascii.isSpace(unit) && (unit < '!' || unit > '~' || StringTerms.isAlphanumeric(unit)),
                    "splitByNonAlpha"),
            runsOf(Ascii::isLetter, "alphaTokens", "splitByAlpha"),
            scalar("tokens").takes(TEXT).kernel(STRINGS, Kernels.bytesToArray(SplitFunctions::addTokens)),
            scalar("ngrams").takes(TEXT, UNSIGNED).by(SplitFunctions::ngrams));

    private SplitFunctions() {}

    private static void addTokens(byte[] text, int from, int to, BytesColumn tokens) {
        for (int start = WordTokens.start(text, from, to); start < to; ) {
            int end = WordTokens.end(text, start, to);
            tokens.add(text, start, end);
            start = WordTokens.start(text, end, to);
        }
    }

    private static FunctionDefinition separated(String name, BiFunction<Bytes, Term, Term> splitter) {
        return scalar(name)
                .takes(PLAIN_STRING, PLAIN_STRING)
                .optional(INTEGER)
                .with(SEES_NULLS)
                .by(arguments -> {
                    Term text = arguments.type(1).isNullable()
                            ? Terms.sql(STRING, "coalesce({0}, '')", arguments.get(1))
                            : arguments.get(1);
                    return limited(splitter.apply((Bytes) arguments.constant(arguments.get(0)), text), arguments, 2);
                });
    }

    private static FunctionDefinition runsOf(IntPredicate isInRun, String... names) {
        boolean[] members = StringTerms.byteSet(isInRun);
        ColumnKernel kernel = Kernels.bytesToArray((text, from, to, runs) -> {
            for (int start = from, end; start < to; start = end + 1) {
                end = start;
                while (end < to && members[text[end] & 0xFF]) {
                    end++;
                }
                if (end > start) {
                    runs.add(text, start, end);
                }
            }
        });
        return scalar(names)
                .takes(PLAIN_STRING)
                .optional(INTEGER)
                .by(arguments -> limited(Terms.kernel(STRINGS, kernel, arguments.get(0)), arguments, 1));
    }

    private static Term limited(Term parts, Arguments arguments, int index) {
        long most = index < arguments.count() ? arguments.constantLong(index) : 0;
        return most > 0 ? Terms.sql(STRINGS, "list_slice({0}, 1, {1})", parts, Constant.of(most)) : parts;
    }

    /** Keeps empty parts. An empty separator gives the bytes. */
    private static Term byString(Bytes separator, Term text) {
        if (separator.length() == 0) {
            return Terms.kernel(STRINGS, ngrams(TextUnit.BYTE, 1), text);
        }
        ColumnKernel kernel = Kernels.bytesToArray((data, from, to, parts) -> {
            int start = from;
            for (int found;
                    (found = Ascii.indexOf(data, start, to, separator)) >= 0;
                    start = found + separator.length()) {
                parts.add(data, start, found);
            }
            parts.add(data, start, to);
        });
        return Terms.kernel(STRINGS, kernel, text);
    }

    /** ClickHouse stops cutting at the first empty match. */
    private static Term byRegexp(Bytes separator, Term text) {
        if (separator.length() == 0) {
            return byString(separator, text);
        }
        Regexp regexp = Regexp.compile(separator);
        if (!regexp.mayMatchEmpty() && !regexp.mayNeedStart()) {
            return Terms.sql(STRINGS, "regexp_split_to_array({0}, {1})", text, regexp.operand());
        }
        return StringTerms.java(STRINGS, List.of(text), row -> {
            String escaped = InvalidUtf8Escapes.toText(row.bytes(0));
            List<Bytes> parts = new ArrayList<>();
            int[] start = {0};
            regexp.forEachMatch(escaped, match -> {
                if (match.end() == match.start()) {
                    return false;
                }
                parts.add(InvalidUtf8Escapes.fromText(escaped.substring(start[0], match.start())));
                start[0] = match.end();
                return true;
            });
            parts.add(InvalidUtf8Escapes.fromText(escaped.substring(start[0])));
            return parts;
        });
    }

    private static Term ngrams(Arguments arguments) {
        long size = arguments.constantLong(1);
        if (size < 1 || size > Integer.MAX_VALUE) {
            throw new PenstockException(BAD_ARGUMENTS, "An n-gram must have at least one character");
        }
        return Terms.kernel(STRINGS, ngrams(TextUnit.CHARACTER, size), arguments.get(0));
    }

    private static ColumnKernel ngrams(TextUnit unit, long size) {
        return Kernels.bytesToArray((text, from, to, ngrams) -> {
            int start = from;
            long count = 0;
            for (int end = from; end < to; ) {
                end = unit.next(text, end, to);
                if (++count >= size) {
                    StringTerms.checkSize(size * (count - size));
                    ngrams.add(text, start, end);
                    start = unit.next(text, start, to);
                }
            }
        });
    }
}
