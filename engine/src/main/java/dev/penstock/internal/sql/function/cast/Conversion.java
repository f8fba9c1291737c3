package dev.penstock.internal.sql.function.cast;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A conversion of one value, defined in Java. A constant is converted during planning. A column is converted by SQL
 * where that is exact and quicker, and otherwise by a kernel. NULL gives NULL.
 *
 * @param function converts a boxed value
 * @param kernel does the same for a column without boxing, if there is such a kernel
 */
record Conversion(
        Type target,
        Function<Object, @Nullable Object> function,
        @Nullable ColumnKernel kernel) {
    Conversion(Type target, Function<Object, @Nullable Object> function) {
        this(target, function, null);
    }

    /** Between two types whose columns hold longs. */
    static Conversion ofLongs(Type target, LongUnaryOperator function) {
        return new Conversion(target, value -> function.applyAsLong((Long) value), Kernels.longToLong(function));
    }

    Term of(Term term) {
        if (term instanceof Constant constant) {
            return new Constant(target, constant.value() == null ? null : function.apply(constant.value()));
        }
        return kernel == null
                ? Terms.java(target, arguments -> function.apply(arguments[0]), term)
                : Terms.kernel(target, kernel, term);
    }

    /** The SQL uses the value once, and is exact for all values. */
    Term of(Term term, String sql) {
        if (skipsSql(term)) {
            return of(term);
        }
        return kernel == null ? Terms.sql(target, sql, term) : ofCases(term, sql);
    }

    /** The SQL is exact for the values that meet a condition. */
    Term of(Term term, String condition, String sql) {
        return ofCases(term, "CASE WHEN " + condition + " THEN CAST(" + sql + " AS {type}) ELSE {1} END");
    }

    /** In the SQL, {@code {1}} is the result of the kernel. A plan over a block skips the SQL if the kernel boxes nothing. */
    Term ofCases(Term term, String sql) {
        Template.Form form = kernel == null ? Template.Form.VALUE : Template.Form.SHORTCUT;
        return skipsSql(term)
                ? of(term)
                : Terms.let(term, value -> new Template(target, form, sql, List.of(value, of(value))));
    }

    /** DuckDB sees only text in a Decimal of more than 38 digits, so no SQL for numbers is right for it. */
    private boolean skipsSql(Term term) {
        return term instanceof Constant
                || term.type().bare().kind() == TypeKind.WIDE_DECIMAL
                || target.bare().kind() == TypeKind.WIDE_DECIMAL;
    }
}
