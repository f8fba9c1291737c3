package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.WordTokens;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Looks for tokens, in a string or in the strings of an array. */
public final class TokenFunctions {
    private static final String TOKENIZER = "splitByNonAlpha";
    private static final String SEPARATOR = "[^[:alnum:][:^ascii:]]";

    /** A longer token is looked for in Java, since DuckDB limits the size of a regular expression. */
    private static final int LONGEST_PATTERN_TOKEN = 1000;

    private static final ParameterType TEXTS = new ParameterType(
            "String or Array(String)",
            type -> type.isText()
                    || (type instanceof ArrayType array
                            && (array.element().bare().isText() || array.element() == SimpleType.NOTHING)));

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("hasToken")
                    .takes(PLAIN_STRING, PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> hasToken(arguments, false)),
            scalar("hasTokenCaseInsensitive")
                    .takes(PLAIN_STRING, PLAIN_STRING)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> hasToken(arguments, true)),
            orNull("hasToken"),
            orNull("hasTokenCaseInsensitive"),
            scalar("hasAnyTokens", "hasAnyToken")
                    .takes(TEXTS, TEXTS)
                    .optional(TEXT)
                    .by(arguments -> search(arguments, false)),
            scalar("hasAllTokens", "hasAllToken")
                    .takes(TEXTS, TEXTS)
                    .optional(TEXT)
                    .by(arguments -> search(arguments, true)));

    private TokenFunctions() {}

    /** The faster {@code contains} is a condition of its own, so that DuckDB tests it as it reads, on a column's dictionary. */
    private static Term hasToken(Arguments arguments, boolean ignoresCase) {
        Bytes needle = (Bytes) arguments.constant(arguments.get(1));
        if (hasSeparator(needle)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A token has no spaces or separators. Use LIKE to look for a phrase");
        }
        Term kernel = Terms.kernel(UINT8, finding(needle, ignoresCase), arguments.get(0));
        String token = StringTerms.raw(needle);
        if (token.isEmpty() || token.length() > LONGEST_PATTERN_TOKEN || !StringTerms.isValidUtf8(needle)) {
            return kernel;
        }
        String pattern = "(?:^|%1$s)%2$s(?:%1$s|$)".formatted(SEPARATOR, ignoresCase ? inAnyCase(token) : token);
        Term matches = Terms.condition(
                "regexp_matches({0}, {1})", arguments.get(0), new Constant(STRING, StringTerms.bytes(pattern)));
        return Terms.withKernel(
                ignoresCase
                        ? matches
                        : Terms.all(List.of(Terms.condition(UINT8, "contains({0}, {1})", arguments.all()), matches)),
                kernel);
    }

    private static FunctionDefinition orNull(String name) {
        return scalar(name + "OrNull")
                .takes(PLAIN_STRING, PLAIN_STRING)
                .by(arguments -> hasSeparator((Bytes) arguments.constant(arguments.get(1)))
                        ? Constant.defaultOf(UINT8.nullable())
                        : Casts.to(UINT8.nullable(), arguments.call(name, arguments.all())));
    }

    private static boolean hasSeparator(Bytes needle) {
        return WordTokens.end(needle.array(), 0, needle.length()) < needle.length();
    }

    private static ColumnKernel finding(Bytes needle, boolean ignoresCase) {
        UnaryOperator<BytesColumn> fold = ignoresCase ? TextUnit.BYTE::fold : UnaryOperator.identity();
        Bytes token = fold.apply(BytesColumn.of(1, (row, result) -> result.write(needle)))
                .get(0);
        return input -> {
            BytesColumn texts = fold.apply(input.strings(0));
            return LongColumn.of(
                    texts.size(), row -> contains(texts.data(), texts.start(row), texts.end(row), token) ? 1 : 0);
        };
    }

    private static boolean contains(byte[] text, int from, int to, Bytes token) {
        for (int found = token.length() == 0 ? -1 : Ascii.indexOf(text, from, to, token); found >= 0; ) {
            int end = WordTokens.end(text, found, to);
            if (end - found == token.length() && (found == from || WordTokens.end(text, found - 1, found) < found)) {
                return true;
            }
            found = Ascii.indexOf(text, end, to, token);
        }
        return false;
    }

    /** Only ASCII letters have another case here. The flag of regular expressions would also fold the others. */
    private static String inAnyCase(String raw) {
        return raw.chars()
                .mapToObj(unit -> Ascii.isLetter(unit)
                        ? "[%c%c]".formatted(Character.toLowerCase(unit), Character.toUpperCase(unit))
                        : Character.toString(unit))
                .collect(Collectors.joining());
    }

    /** Needles in a string are its tokens. A needle in an array is taken whole, so one that is no token is never found. */
    private static Term search(Arguments arguments, boolean needsAll) {
        if (arguments.count() > 2 && !arguments.constantText(2).equals(TOKENIZER)) {
            throw PenstockException.unsupported("A tokenizer other than " + TOKENIZER);
        }
        Term text = arguments.type(0).isText()
                ? Casts.to(STRING, arguments.get(0))
                : arguments.call("arrayStringConcat", arguments.get(0), Constant.of(" "));
        Object given = arguments.constant(arguments.get(1));
        List<?> needles = given instanceof Bytes words ? WordTokens.of(words) : (List<?>) given;
        if (needles.isEmpty()) {
            return Constant.defaultOf(UINT8);
        }
        return Terms.let(text, once -> {
            List<Term> tests = needles.stream()
                    .map(needle -> needle instanceof Bytes token
                                    && WordTokens.of(token).equals(List.of(token))
                            ? arguments.call("hasToken", once, new Constant(STRING, token))
                            : Constant.defaultOf(UINT8))
                    .toList();
            return needsAll ? Terms.all(tests) : BasicTerms.any(tests);
        });
    }
}
