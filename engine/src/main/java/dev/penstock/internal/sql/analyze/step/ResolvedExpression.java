package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An expression with its term.
 *
 * @param identity the same for expressions that mean the same, whatever aliases and qualifiers they use
 * @param ungrouped a column that it reads outside any aggregate and any key of GROUP BY
 */
public record ResolvedExpression(
        Term term, String identity, @Nullable Identifier ungrouped) {
    private static final int LONGEST_IDENTITY = 256;

    public ResolvedExpression {
        // Aliases can make the text of an expression far longer than the statement.
        identity = identity.length() > LONGEST_IDENTITY ? "@" + digest(identity) : identity;
    }

    public static ResolvedExpression of(Term term, String name, List<ResolvedExpression> parts) {
        return new ResolvedExpression(
                term,
                parts.stream().map(ResolvedExpression::identity).collect(joining(",", name + "(", ")")),
                parts.stream()
                        .map(ResolvedExpression::ungrouped)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null));
    }

    public static List<Term> terms(List<ResolvedExpression> resolved) {
        return resolved.stream().map(ResolvedExpression::term).toList();
    }

    /** The same expression, held by another term. */
    public ResolvedExpression as(Term other) {
        return new ResolvedExpression(other, identity, ungrouped);
    }

    /** The term, which must be fit to filter by. */
    public Term condition(SourcePosition place) {
        if (!ParameterType.CONDITION.accepts().test(term.type().bare())) {
            throw place.error(
                    ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "A filter must be a number or a Bool, not " + term.type());
        }
        return term;
    }

    private static String digest(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
