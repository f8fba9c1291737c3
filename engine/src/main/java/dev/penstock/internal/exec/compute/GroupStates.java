package dev.penstock.internal.exec.compute;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.plan.AggregateKernel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The states of one aggregate for the groups of one {@link PartialAggregation}, by the index of the group. */
final class GroupStates<S> {
    /** The object headers and fields of a state, which a kernel does not count. */
    private static final int OVERHEAD_BYTES = 64;

    private final AggregateKernel<S> kernel;
    private final List<S> states = new ArrayList<>();

    GroupStates(AggregateKernel<S> kernel) {
        this.kernel = kernel;
    }

    void addGroup() {
        states.add(kernel.newState());
    }

    /**
     * Adds each row to its group's state. Neighbours of one group are added together.
     *
     * @param groups negative for a row that is left out
     * @param conditions zero for a row that the aggregate skips
     */
    void add(int[] groups, Column values, @Nullable LongColumn conditions) {
        int[] taken = groups;
        if (conditions != null) {
            taken = new int[groups.length];
            for (int row = 0; row < taken.length; row++) {
                taken[row] = groups[row] | (int) (conditions.getLong(row) - 1);
            }
        }
        AggregateKernel.Rows<S> rows = kernel.read(values);
        for (int from = 0, to; from < taken.length; from = to) {
            to = EqualNumberRuns.end(taken, from);
            if (taken[from] >= 0) {
                rows.addTo(states.get(taken[from]), from, to);
            }
        }
    }

    long sizeBytes(int group) {
        return OVERHEAD_BYTES + kernel.sizeBytes(states.get(group));
    }

    S get(int group) {
        return states.get(group);
    }
}
