package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Tokens;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** Looks for several tokens at once, in a string or in the strings of an array. */
public final class TokenFunctions {
    private static final String TOKENIZER = "splitByNonAlpha";
    private static final ParameterType TEXTS = new ParameterType(
            "String or Array(String)",
            type -> type.isText()
                    || (type instanceof ArrayType array
                            && (array.element().bare().isText() || array.element() == SimpleType.NOTHING)));

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("hasAnyTokens", "hasAnyToken")
                    .takes(TEXTS, TEXTS)
                    .optional(TEXT)
                    .by(arguments -> search(arguments, false)),
            scalar("hasAllTokens", "hasAllToken")
                    .takes(TEXTS, TEXTS)
                    .optional(TEXT)
                    .by(arguments -> search(arguments, true)));

    private TokenFunctions() {}

    /** Needles in a string are its tokens. A needle in an array is taken whole, so one that is no token is never found. */
    private static Term search(Arguments arguments, boolean needsAll) {
        if (arguments.count() > 2 && !arguments.constantText(2).equals(TOKENIZER)) {
            throw PenstockException.unsupported("A tokenizer other than " + TOKENIZER);
        }
        Term text = arguments.type(0).isText()
                ? Casts.to(STRING, arguments.get(0))
                : arguments.call("arrayStringConcat", arguments.get(0), Constant.of(" "));
        Object given = arguments.constant(arguments.get(1));
        List<?> needles = given instanceof Bytes words ? Tokens.of(words) : (List<?>) given;
        if (needles.isEmpty()) {
            return Constant.defaultOf(UINT8);
        }
        return Terms.let(text, once -> {
            List<Term> tests = needles.stream()
                    .map(needle ->
                            needle instanceof Bytes token && Tokens.of(token).equals(List.of(token))
                                    ? arguments.call("hasToken", once, new Constant(STRING, token))
                                    : Constant.defaultOf(UINT8))
                    .toList();
            return needsAll ? Terms.all(tests) : BasicTerms.any(tests);
        });
    }
}
