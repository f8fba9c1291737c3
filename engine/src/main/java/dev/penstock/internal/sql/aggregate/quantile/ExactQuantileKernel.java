package dev.penstock.internal.sql.aggregate.quantile;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.aggregate.sketch.SketchRadixSort;
import dev.penstock.internal.sql.plan.AggregateKernel;
import java.util.Arrays;
import java.util.List;

/**
 * Computes {@code quantileExact} and its siblings straight from rows, for values that are held in 64 bits.
 *
 * @param levels each gives one value of an array, or else the one result
 * @param takesLowMedian whether the median of an even number of values is the lower of the two in the middle
 */
public record ExactQuantileKernel(
        OrderPreservingKeys order, List<Double> levels, boolean givesArray, boolean takesLowMedian)
        implements AggregateKernel<LongColumn> {
    @Override
    public LongColumn newState() {
        return new LongColumn();
    }

    @Override
    public Rows<LongColumn> read(Column values) {
        LongColumn keys = order.of(values);
        return (state, from, to) -> {
            for (int row = from; row < to; row++) {
                state.add(keys.getLong(row));
            }
        };
    }

    @Override
    public void merge(LongColumn state, LongColumn other) {
        state.addAll(other, 0, other.size());
    }

    /** Finishing takes twice as much again. */
    @Override
    public long sizeBytes(LongColumn state) {
        return 3 * state.sizeBytes();
    }

    @Override
    public void finish(LongColumn state, Column results) {
        long[] keys = new long[state.size()];
        Arrays.setAll(keys, state::getLong);
        int[] indexes = levels.stream()
                .mapToInt(level -> takesLowMedian && level == 0.5
                        ? (keys.length - 1) / 2
                        : Math.min((int) (level * keys.length), keys.length - 1))
                .toArray();
        SketchRadixSort.select(keys, indexes);
        List<Object> quantiles = Arrays.stream(indexes)
                .mapToObj(index -> keys.length == 0 ? order.quantileOfNoRows() : order.boxedValue(keys[index]))
                .toList();
        results.append(givesArray ? quantiles : quantiles.get(0));
    }

    @Override
    public boolean isOrderSensitive() {
        return false;
    }
}
