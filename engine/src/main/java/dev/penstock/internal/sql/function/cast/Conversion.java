package dev.penstock.internal.sql.function.cast;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A conversion of one value, defined in Java. A constant is converted during planning. A column is converted by SQL
 * where that gives the exact result, and otherwise by calling the Java code as a kernel. NULL gives NULL.
 */
record Conversion(Type target, Function<Object, @Nullable Object> function) {
    Term of(Term term) {
        if (term instanceof Constant constant) {
            return new Constant(target, constant.value() == null ? null : function.apply(constant.value()));
        }
        return Terms.java(target, arguments -> function.apply(arguments[0]), term);
    }

    /** The SQL uses the value once, and is exact for all values. */
    Term of(Term term, String sql) {
        return term instanceof Constant ? of(term) : Terms.sql(target, sql, term);
    }

    /** The SQL is exact for the values that meet a condition. */
    Term of(Term term, String condition, String sql) {
        return ofCases(term, "CASE WHEN " + condition + " THEN CAST(" + sql + " AS {type}) ELSE {1} END");
    }

    /** In the SQL, {@code {1}} is the result of the kernel. */
    Term ofCases(Term term, String sql) {
        return term instanceof Constant ? of(term) : Terms.let(term, value -> Terms.sql(target, sql, value, of(value)));
    }

    /** As {@link #ofCases}, for SQL whose only advantage is that values need not leave DuckDB for Java. */
    Term ofShortcut(Term term, String sql) {
        return term instanceof Constant
                ? of(term)
                : Terms.let(
                        term,
                        value ->
                                new Term.Template(target, Term.Template.Form.SHORTCUT, sql, List.of(value, of(value))));
    }
}
