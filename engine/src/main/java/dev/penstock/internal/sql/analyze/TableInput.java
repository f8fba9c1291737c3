package dev.penstock.internal.sql.analyze;

import dev.penstock.internal.sql.plan.ColumnPredicate;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Expression;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * One occurrence of a table, subquery or table function in a query. It reads only the columns whose variables have been
 * asked for, so {@link #relation} is called last.
 */
public interface TableInput extends VisibleColumns {
    Relation relation();

    /** Present where the number of rows is known without reading them. */
    default OptionalLong rowCount() {
        return OptionalLong.empty();
    }

    /** Applies PREWHERE before FINAL collapses the rows. Returns false, and does nothing, if this input has no FINAL. */
    default boolean applyPrewhere(Supplier<Term> condition) {
        return false;
    }

    /** The expressions by which the table can skip data, such as the columns of its sorting key. */
    default List<Expression> prunableKeys() {
        return List.of();
    }

    /** Lets {@link #relation} leave out rows that fail a predicate. The query filters them out in any case. */
    default void prune(List<ColumnPredicate> restrictions) {}

    /** Whether the rows have an order that the query must keep, as a topic's do. Asked only of inputs with prunable keys. */
    default boolean isOrdered() {
        return false;
    }
}
