package dev.penstock.internal.analyze.step;

import static dev.penstock.internal.function.BasicTerms.coalesce;

import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.type.Type;

/**
 * Replaces the NULL that DuckDB gives for an unmatched join row, or for a key left out of a subtotal, with the type's
 * default, as ClickHouse does.
 */
public final class Absence {
    private Absence() {}

    /** Even where NULL is asked for, an array or a map cannot be NULL. */
    public static Term filled(Term term, boolean usesNulls) {
        Type type = usesNulls ? term.type().nullable() : term.type();
        return type.isNullable() ? Terms.retyped(term, type) : coalesce(type, term, Constant.defaultOf(type));
    }
}
