package dev.penstock.internal.sql.aggregate.quantile;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.sql.aggregate.sketch.SketchRadixSort;
import dev.penstock.internal.sql.plan.AggregateKernel;
import java.util.Arrays;
import java.util.List;

/**
 * Computes {@code quantileExactWeighted} straight from rows, for values that are held in 64 bits. It takes tuples of a
 * value and its weight.
 *
 * @param levels each gives one value of an array, or else the one result
 */
public record WeightedQuantileKernel(OrderPreservingKeys order, List<Double> levels, boolean givesArray)
        implements AggregateKernel<WeightedQuantileKernel.WeightedKeys> {
    /** The values of a group, as numbers that sort as they do. */
    record WeightedKeys(LongColumn keys, LongColumn weights) {}

    @Override
    public WeightedKeys newState() {
        return new WeightedKeys(new LongColumn(), new LongColumn());
    }

    @Override
    public Rows<WeightedKeys> read(Column values) {
        List<Column> pair = ((TupleColumn) values).elements();
        LongColumn keys = order.of(pair.get(0));
        return (state, from, to) -> {
            state.keys().addAll(keys, from, to);
            state.weights().addAll(pair.get(1), from, to);
        };
    }

    @Override
    public void merge(WeightedKeys state, WeightedKeys other) {
        state.keys().addAll(other.keys(), 0, other.keys().size());
        state.weights().addAll(other.weights(), 0, other.weights().size());
    }

    /** Finishing takes as much again. */
    @Override
    public long sizeBytes(WeightedKeys state) {
        return 2 * (state.keys().sizeBytes() + state.weights().sizeBytes());
    }

    @Override
    public void finish(WeightedKeys state, Column results) {
        long[] keys = distinct(state.keys());
        long[] sums = new long[keys.length];
        for (int row = 0; row < state.keys().size(); row++) {
            sums[Arrays.binarySearch(keys, state.keys().getLong(row))] +=
                    state.weights().getLong(row);
        }
        List<Object> quantiles = levels.stream()
                .map(level -> keys.length == 0
                        ? order.quantileOfNoRows()
                        : order.boxedValue(keys[
                                QuantileMethods.reaching(
                                        new LongColumn(sums), 0, sums.length, total -> Math.ceil(level * total))]))
                .toList();
        results.append(givesArray ? quantiles : quantiles.get(0));
    }

    private static long[] distinct(LongColumn keys) {
        long[] sorted = new long[keys.size()];
        Arrays.setAll(sorted, keys::getLong);
        SketchRadixSort.sort(sorted, 0, sorted.length);
        int count = 0;
        for (long key : sorted) {
            if (count == 0 || key != sorted[count - 1]) {
                sorted[count++] = key;
            }
        }
        return Arrays.copyOf(sorted, count);
    }

    @Override
    public boolean isOrderSensitive() {
        return false;
    }
}
