package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.RowExpression.Apply;

/**
 * Bounds the results of a function of which only one argument varies. The bounds need not be tight, so they also serve a
 * function that is only nearly monotonic, as the local time is where clocks go back. The function must give NULL for NULL, and only then.
 */
public interface Monotonicity {
    /**
     * The range of the results for the arguments from the least to the greatest, or {@link ValueRange#UNKNOWN}.
     *
     * @param source the type of the argument that varies
     */
    ValueRange bound(Apply call, Type source, Object least, Object greatest);
}
