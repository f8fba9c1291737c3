package dev.penstock.internal.sql.function;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Template;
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

    /** Like {@link #rawCast}, but NULL where the value does not fit. */
    public static Term rawCastOrNull(Type type, Term value) {
        return Terms.sql(type.nullable(), "TRY_CAST({0} AS {type})", value);
    }

    /** The operator is PLUS, MINUS or MULTIPLY. An overflow is an error. */
    public static Term arithmetic(Term left, Operator operator, Term right) {
        return Terms.sql(left.type(), "{0} " + operator.spelling() + " {1}", left, right);
    }

    /** NULL in place of nan. */
    public static Term nullIfNan(Term number) {
        return Terms.let(
                number, value -> Terms.sql(number.type().nullable(), "CASE WHEN NOT isnan({0}) THEN {0} END", value));
    }

    public static Term abs(Term number) {
        return Terms.sql(number.type(), "abs({0})", number);
    }

    public static Term least(List<Term> values) {
        return Terms.sql(values.get(0).type(), "least(" + Terms.holes(values.size(), "{%d}", ", ") + ")", values);
    }

    public static Term shiftRight(Term integer, int bits) {
        return Terms.sql(integer.type(), "{0} >> " + bits, integer);
    }

    /** A UInt64 with the one bit that the integer's lowest six bits select. */
    public static Term bitOf(Term integer) {
        return Terms.sql(UINT64, "CAST(1 AS UBIGINT) << CAST({0} & 63 AS UBIGINT)", integer);
    }

    public static Term bitCount(Term integer) {
        return Terms.sql(UINT64, "bit_count({0})", integer);
    }

    /** It differs between versions of DuckDB, so it must not be stored. */
    public static Term hash(Term value) {
        return Terms.sql(UINT64, "hash({0})", value);
    }

    /** The seconds since 1970 of a date or a time, or NULL where they are zero. */
    public static Term nonZeroSeconds(Term time) {
        return Terms.sql(INT64, "nullif(epoch_ms(CAST({0} AS TIMESTAMP)) // 1000, 0)", time);
    }

    /** A bit for each key of GROUP BY, which is set in the rows of the grouping sets that lack the key. */
    public static Term grouping(List<Term> keys) {
        return new Template(
                UINT64, Template.Form.VOLATILE, "grouping(" + Terms.holes(keys.size(), "{%d}", ", ") + ")", keys);
    }

    /** Counts from 0. */
    public static Term elementAt(Type type, Term array, Term index) {
        return Terms.sql(type, "list_extract({0}, {1} + 1)", array, index);
    }

    /** An array of tuples, from arrays of one length. */
    public static Term zip(Type type, List<Term> arrays) {
        return Terms.sql(type, "list_zip(" + Terms.holes(arrays.size(), "{%d}", ", ") + ")", arrays);
    }

    /** Applies the step {@code count - 1} times. Its first parameter is the value so far, and its second is unused. */
    public static Term iterate(Term start, Term count, Lambda step) {
        return Terms.sql(start.type(), "list_reduce(list_resize([{0}], {1}), {2})", start, count, step);
    }

    public static Term isIn(Term value, Subplan rows) {
        return Terms.condition("{0} IN {1}", value, rows);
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
