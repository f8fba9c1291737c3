package dev.penstock.internal.analyze;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.plan.Term;
import dev.penstock.internal.syntax.Expression.Identifier;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An expression with its term.
 *
 * @param identity the same for expressions that mean the same, whatever aliases and qualifiers they use
 * @param ungrouped a column that it reads outside any aggregate and any key of GROUP BY
 */
record Resolved(Term term, String identity, @Nullable Identifier ungrouped) {
    static Resolved of(Term term, String name, List<Resolved> parts) {
        return new Resolved(
                term,
                parts.stream().map(Resolved::identity).collect(joining(",", name + "(", ")")),
                parts.stream()
                        .map(Resolved::ungrouped)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null));
    }

    static List<Term> terms(List<Resolved> resolved) {
        return resolved.stream().map(Resolved::term).toList();
    }
}
