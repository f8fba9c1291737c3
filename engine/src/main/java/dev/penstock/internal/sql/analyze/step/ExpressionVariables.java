package dev.penstock.internal.sql.analyze.step;

import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives each distinct expression one variable, so that it is computed once. */
public final class ExpressionVariables {
    private final Map<String, Assignment> byIdentity = new LinkedHashMap<>();

    public Variable add(ResolvedExpression resolved) {
        return byIdentity
                .computeIfAbsent(resolved.identity(), unused -> Assignment.of(resolved.term()))
                .variable();
    }

    /**
     * An argument for an aggregate or a window function: a constant stays one, and anything else becomes a variable.
     */
    Term operand(ResolvedExpression resolved) {
        return resolved.term() instanceof Constant ? resolved.term() : add(resolved);
    }

    Set<String> identities() {
        return byIdentity.keySet();
    }

    public List<Assignment> list() {
        return List.copyOf(byIdentity.values());
    }

    public List<Term> terms() {
        return byIdentity.values().stream().map(Assignment::term).toList();
    }

    public List<Variable> variables() {
        return byIdentity.values().stream().map(Assignment::variable).toList();
    }

    /** Whether a term reads any of the variables. */
    boolean areReadBy(Term term) {
        Set<Long> read = term.traits().variables();
        return byIdentity.values().stream()
                .anyMatch(each -> read.contains(each.variable().id()));
    }
}
