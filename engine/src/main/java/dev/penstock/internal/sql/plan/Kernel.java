package dev.penstock.internal.sql.plan;

import org.jspecify.annotations.Nullable;

/** A function written in Java. Several threads call it at once, so it keeps no state. */
public interface Kernel {
    /**
     * Computes one row. Values are boxed as {@link Column} describes, and no argument is NULL: such a row is NULL.
     *
     * @throws DataException if the arguments have no result
     */
    @Nullable
    Object compute(Object[] arguments);
}
