package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.internal.sql.function.string.StringTerms.STRINGS;
import static dev.penstock.internal.sql.function.string.StringTerms.UNSIGNED;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Cuts a string into an array. As in ClickHouse, a NULL is cut as the empty string is. */
public final class SplitFunctions {
    private static final Splitter TOKENS =
            Splitter.on(CharMatcher.forPredicate(unit -> !isInToken(unit))).omitEmptyStrings();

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
            runsOf("[^ \\t-\\r]+", "splitByWhitespace"),
            runsOf("[^ \\t-\\r[:punct:]]+", "splitByNonAlpha"),
            runsOf("[A-Za-z]+", "alphaTokens", "splitByAlpha"),
            scalar("tokens").takes(TEXT).java(STRINGS, StringTerms.unary(SplitFunctions::tokens)),
            scalar("ngrams").takes(TEXT, UNSIGNED).by(SplitFunctions::ngrams));

    private SplitFunctions() {}

    /** Keeps empty parts. The separator is not empty. */
    static List<String> split(String raw, String separator) {
        return Splitter.on(separator).splitToList(raw);
    }

    static List<String> tokens(String raw) {
        return TOKENS.splitToList(raw);
    }

    static boolean isInToken(int unit) {
        return unit >= 0x80 || StringTerms.isAlphanumeric(unit);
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

    private static FunctionDefinition runsOf(String pattern, String... names) {
        return scalar(names)
                .takes(PLAIN_STRING)
                .optional(INTEGER)
                .by(arguments -> limited(
                        Terms.sql(STRINGS, "regexp_extract_all({0}, {1})", arguments.get(0), Constant.of(pattern)),
                        arguments,
                        1));
    }

    private static Term limited(Term parts, Arguments arguments, int index) {
        long most = index < arguments.count() ? arguments.constantLong(index) : 0;
        return most > 0 ? Terms.sql(STRINGS, "list_slice({0}, 1, {1})", parts, Constant.of(most)) : parts;
    }

    private static Term byString(Bytes separator, Term text) {
        if (separator.length() == 0) {
            return Terms.java(STRINGS, StringTerms.unary(TextUnit.BYTE::split), text);
        }
        return StringTerms.isValidUtf8(separator)
                ? Terms.sql(STRINGS, "string_split({0}, {1})", text, new Constant(STRING, separator))
                : Terms.java(STRINGS, StringTerms.unary(raw -> split(raw, StringTerms.raw(separator))), text);
    }

    /** ClickHouse stops cutting at the first empty match. */
    private static Term byRegexp(Bytes separator, Term text) {
        if (separator.length() == 0) {
            return byString(separator, text);
        }
        Regexp regexp = Regexp.compile(separator);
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
        return StringTerms.java(STRINGS, arguments.all(), row -> {
            List<String> characters = TextUnit.CHARACTER.split(row.text(0));
            StringTerms.checkSize(size * (characters.size() - size));
            return IntStream.rangeClosed((int) size, characters.size())
                    .mapToObj(end -> String.join("", characters.subList(end - (int) size, end)))
                    .toList();
        });
    }
}
