package dev.penstock.internal.sql.plan;

import java.util.IdentityHashMap;
import java.util.function.UnaryOperator;

/**
 * Replaces terms throughout a tree. A term that occurs several times is rewritten only once. That keeps the work linear,
 * and keeps an {@link Term.Argument} the same object in a call's arguments and in its body.
 */
public final class TermRewriter {
    private final IdentityHashMap<Term, Term> rewritten = new IdentityHashMap<>();
    private final UnaryOperator<Term> change;

    /** The change is given each term after the term's children have been rewritten. */
    public TermRewriter(UnaryOperator<Term> change) {
        this.change = change;
    }

    public Term rewrite(Term term) {
        Term result = rewritten.get(term);
        if (result == null) {
            result = change.apply(term.mapChildren(this::rewrite));
            rewritten.put(term, result);
        }
        return result;
    }
}
