package dev.penstock.internal.sql.aggregate.term;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.AggregateKernel;
import dev.penstock.internal.sql.plan.Term;
import java.util.Locale;

/** The input of an aggregate function: the rows of a GROUP BY group or a window, or the elements of an array. */
public interface AggregatedRows {
    AggregatedRows where(Term condition);

    Term count();

    /** Applies one of DuckDB's aggregates that ignores order. It skips NULL, and is NULL for no rows. */
    Term fold(Type type, String function, Term value);

    /** Applies an aggregate that is written in Java. The value must not be NULL in any of the rows. */
    Term aggregate(Type type, AggregateKernel<?> kernel, Term value);

    /** Whether these are the rows of a window's frame, so that each row of the input may be among them many times. */
    boolean isFrame();

    Term countDistinct(Term value);

    /** An array of the values, in the order of the rows. */
    Term collect(Term value);

    /** An array of the different values, in no order. */
    Term collectDistinct(Term value);

    /** NULL for no rows. */
    Term first(Term value);

    /** NULL for no rows. */
    Term last(Term value);

    /** The value in the first row that has the least or the greatest key. NULL for no rows. */
    Term at(Extreme extreme, Term key, Term value);

    enum Extreme {
        MIN,
        MAX;

        public String function() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
