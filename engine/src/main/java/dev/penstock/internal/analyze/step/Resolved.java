package dev.penstock.internal.analyze.step;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Place;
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
public record Resolved(Term term, String identity, @Nullable Identifier ungrouped) {
    private static final int LONGEST_IDENTITY = 256;

    public Resolved {
        // Aliases can make the text of an expression far longer than the statement.
        identity = identity.length() > LONGEST_IDENTITY ? "@" + digest(identity) : identity;
    }

    public static Resolved of(Term term, String name, List<Resolved> parts) {
        return new Resolved(
                term,
                parts.stream().map(Resolved::identity).collect(joining(",", name + "(", ")")),
                parts.stream()
                        .map(Resolved::ungrouped)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null));
    }

    public static List<Term> terms(List<Resolved> resolved) {
        return resolved.stream().map(Resolved::term).toList();
    }

    /** The same expression, held by another term. */
    public Resolved as(Term other) {
        return new Resolved(other, identity, ungrouped);
    }

    /** The term, which must be fit to filter by. */
    public Term condition(Place place) {
        if (!Parameter.CONDITION.accepts().test(term.type().bare())) {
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
