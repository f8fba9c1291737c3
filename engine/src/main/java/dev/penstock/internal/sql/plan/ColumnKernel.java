package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;

/**
 * A function written in Java that computes many rows at once, with no object for each value. {@link Kernels} makes one
 * from a function of a single value. Several threads call it at once, and a cached plan calls it for many blocks, so it
 * keeps no state between calls.
 */
public interface ColumnKernel {
    /**
     * Returns a value for each row of the input, in the class of column that {@link Column#of} gives for the call's type.
     * A {@link NullableColumn} around it is allowed for any type, and is needed only where a result is NULL. Nobody
     * changes the result, so it may be one of the arguments.
     *
     * @throws DataException if the arguments of a row have no result
     */
    Column compute(KernelInput input);

    /** Whether it must be called for every row, even where all its arguments are constants. */
    default boolean hasSideEffects() {
        return false;
    }

    /** Whether it can throw {@link KernelDeclinedException}, which only a plan over a block can recover from. */
    default boolean mayDecline() {
        return false;
    }
}
