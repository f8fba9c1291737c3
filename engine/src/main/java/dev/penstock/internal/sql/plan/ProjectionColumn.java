package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.type.Type;
import java.util.List;

/**
 * What one column of a projection holds, in a form that a query's terms can be compared with.
 *
 * @param function the aggregate whose states it holds. It is empty for a column that holds the values of its one argument
 */
public record ProjectionColumn(String function, List<RowExpression> arguments, Type type) {
    public static ProjectionColumn ofValues(RowExpression expression, Type type) {
        return new ProjectionColumn("", List.of(expression), type);
    }

    public boolean holdsValuesOf(RowExpression expression) {
        return function.isEmpty() && arguments.get(0).equals(expression);
    }
}
