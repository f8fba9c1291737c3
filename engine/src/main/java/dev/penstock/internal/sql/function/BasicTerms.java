package dev.penstock.internal.sql.function;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Operator;
import java.util.List;

/**
 * The operations that the engine builds its own plans from, so that their authors need not write DuckDB's SQL. Unlike
 * the functions that users call, they neither check nor convert the types of their operands.
 */
public final class BasicTerms {
    private BasicTerms() {}

    public static Term isNull(Term value) {
        return Terms.condition("{0} IS NULL", value);
    }

    public static Term isNotNull(Term value) {
        return Terms.condition("{0} IS NOT NULL", value);
    }

    /** Holds where the condition is false or NULL. */
    public static Term isNotTrue(Term condition) {
        return Terms.condition("{0?} IS NOT TRUE", condition);
    }

    public static Term not(Term condition) {
        return Terms.condition("NOT {0?}", condition);
    }

    /** Holds where any of the conditions does. There must be at least one. */
    public static Term any(List<? extends Term> conditions) {
        return Terms.condition(UINT8, Terms.holes(conditions.size(), "{%d?}", " OR "), conditions);
    }

    /** The operator is one of the comparisons. */
    public static Term compare(Term left, Operator operator, Term right) {
        return Terms.condition("{0} " + operator.spelling() + " {1}", left, right);
    }

    /** Like inequality, but NULL equals NULL. */
    public static Term isDistinct(Term left, Term right) {
        return Terms.condition("{0} IS DISTINCT FROM {1}", left, right);
    }

    public static Term isNotDistinct(Term left, Term right) {
        return Terms.condition("{0} IS NOT DISTINCT FROM {1}", left, right);
    }

    public static Term ifElse(Type type, Term condition, Term then, Term otherwise) {
        return Terms.sql(type, "CASE WHEN {0?} THEN {1} ELSE {2} END", condition, then, otherwise);
    }

    public static Term coalesce(Type type, Term value, Term fallback) {
        return Terms.sql(type, "coalesce({0}, {1})", value, fallback);
    }

    /** DuckDB's own CAST, which follows none of ClickHouse's rules. */
    public static Term rawCast(Type type, Term value) {
        return Terms.sql(type, "{0}", value);
    }

    public static Term length(Term array) {
        return Terms.sql(UINT64, "len({0})", array);
    }

    public static Term array(Type type, List<? extends Term> elements) {
        return Terms.sql(type, "[" + Terms.holes(elements.size(), "{%d}", ", ") + "]", elements);
    }

    /** The rows of a subquery, as one array. */
    public static Term collect(Subplan rows) {
        return Terms.sql(new ArrayType(rows.type()), "ARRAY{0}", rows);
    }

    public static Term exists(Subplan rows) {
        return Terms.condition("EXISTS {0}", rows);
    }
}
