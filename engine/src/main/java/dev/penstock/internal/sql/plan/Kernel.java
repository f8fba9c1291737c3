package dev.penstock.internal.sql.plan;

import org.jspecify.annotations.Nullable;

/**
 * A function written in Java that computes one row at a time, on boxed values. It suits rare functions: a
 * {@link ColumnKernel} is many times faster. Several threads call it at once, so it keeps no state.
 */
public interface Kernel {
    /**
     * Computes one row. Values are boxed as {@link Column} describes, and no argument is NULL: such a row is NULL.
     *
     * @throws DataException if the arguments have no result
     */
    @Nullable
    Object compute(Object[] arguments);
}
