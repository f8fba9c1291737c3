package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;

/**
 * An aggregate function of one value that is written in Java. Several threads call it at once, each with states of its
 * own.
 *
 * @param <S> the state of one group
 */
public interface AggregateKernel<S> {
    /** The values of a column, ready to be added to states. Each row is added at most once. */
    interface Rows<S> {
        void addTo(S state, int from, int to);
    }

    S newState();

    /** Does what can be done for a whole column at once, such as hashing it. No value is NULL. */
    Rows<S> read(Column values);

    /** The other state still stands for the same rows afterwards. */
    void merge(S state, S other);

    /** About how much of the heap a state takes. */
    long sizeBytes(S state);

    /** Adds one value to the results. It may be called again for the same state. */
    void finish(S state, Column results);

    /** Whether the result can depend on the order of the rows. */
    boolean isOrderSensitive();

    /** A function of one array, which aggregates the array's elements. */
    default ColumnKernel overArrays() {
        return input -> {
            ArrayColumn arrays = input.arrays(0);
            Rows<S> rows = read(arrays.elements());
            Column results = input.newResult();
            for (int row = 0; row < input.rowCount(); row++) {
                S state = newState();
                rows.addTo(state, arrays.start(row), arrays.end(row));
                finish(state, results);
            }
            return results;
        };
    }
}
