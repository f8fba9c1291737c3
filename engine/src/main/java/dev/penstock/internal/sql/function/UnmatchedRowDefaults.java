package dev.penstock.internal.sql.function;

import static dev.penstock.internal.sql.function.BasicTerms.coalesce;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;

/**
 * Replaces the NULL that DuckDB gives for an unmatched join row, or for a key left out of a subtotal, with the type's
 * default, as ClickHouse does.
 */
public final class UnmatchedRowDefaults {
    private UnmatchedRowDefaults() {}

    /** Even where NULL is asked for, an array or a map cannot be NULL. */
    public static Term orDefault(Term term, boolean usesNulls) {
        Type type = usesNulls ? term.type().nullable() : term.type();
        return type.isNullable() ? Terms.retyped(term, type) : coalesce(type, term, Constant.defaultOf(type));
    }
}
