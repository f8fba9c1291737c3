package dev.penstock.internal.exec.compute;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.plan.AggregateKernel;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Finishes one aggregate of a {@link JavaAggregation}. Its arguments are two arrays for each group: the handles of the
 * group's partial states, and the values of the rows that were left out of those.
 */
final class GroupedKernel<S> implements ColumnKernel {
    private final AggregateKernel<S> kernel;
    /** By the index of the partial aggregation. */
    private final List<GroupStates<S>> partials = new CopyOnWriteArrayList<>();

    GroupedKernel(AggregateKernel<S> kernel) {
        this.kernel = kernel;
    }

    GroupStates<S> addPartial() {
        GroupStates<S> states = new GroupStates<>(kernel);
        partials.add(states);
        return states;
    }

    /** No row is added to a partial state here: DuckDB may compute a group twice, and subtotals share states. */
    @Override
    public Column compute(KernelInput input) {
        ArrayColumn handleLists = input.arrays(0);
        LongColumn handles = (LongColumn) handleLists.elements();
        ArrayColumn leftOut = input.arrays(1);
        AggregateKernel.Rows<S> rows = kernel.read(leftOut.elements());
        Column results = input.newResult();
        for (int row = 0; row < input.rowCount(); row++) {
            int first = handleLists.start(row);
            if (handleLists.end(row) == first + 1 && leftOut.start(row) == leftOut.end(row)) {
                finish(state(handles.getLong(first)), results);
                continue;
            }
            S whole = kernel.newState();
            for (int at = first; at < handleLists.end(row); at++) {
                merge(whole, state(handles.getLong(at)));
            }
            rows.addTo(whole, leftOut.start(row), leftOut.end(row));
            kernel.finish(whole, results);
        }
        return results;
    }

    private S state(long handle) {
        return partials.get(PartialAggregation.indexOf(handle)).get(PartialAggregation.groupOf(handle));
    }

    /** Reading a state may rearrange it, and a group's subtotal may be on another thread. */
    private void finish(S shared, Column results) {
        synchronized (shared) {
            kernel.finish(shared, results);
        }
    }

    private void merge(S whole, S shared) {
        synchronized (shared) {
            kernel.merge(whole, shared);
        }
    }
}
