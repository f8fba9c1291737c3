package dev.penstock.internal.sql.aggregate.sketch;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.sql.plan.AggregateKernel;
import dev.penstock.internal.sql.plan.ColumnKernel;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * An aggregate function that a sketch computes.
 *
 * @param input how a column's values are added to sketches
 * @param output adds a sketch's result to a column
 */
public record SketchKernel<S extends Sketch>(
        Supplier<S> empty, Function<Column, Rows<S>> input, BiConsumer<S, Column> output, boolean isOrderSensitive)
        implements AggregateKernel<S> {

    /** The same function, but its result is the state, as a String. */
    public SketchKernel<S> givingStates() {
        BiConsumer<S, Column> write = (sketch, states) -> SketchStateWriter.append(sketch, (BytesColumn) states);
        return new SketchKernel<>(empty, input, write, isOrderSensitive);
    }

    /** The same function, but it merges states in place of adding values. */
    public SketchKernel<S> takingStates() {
        return reading(states -> (sketch, from, to) -> {
            for (int row = from; row < to; row++) {
                SketchStateReader.merge((BytesColumn) states, row, sketch);
            }
        });
    }

    public SketchKernel<S> reading(Function<Column, Rows<S>> otherInput) {
        return new SketchKernel<>(empty, otherInput, output, isOrderSensitive);
    }

    /** The scalar function from a state to its result. */
    public ColumnKernel finishingStates() {
        return states -> {
            Column results = states.newResult();
            for (int row = 0; row < states.rowCount(); row++) {
                S sketch = empty.get();
                SketchStateReader.load(states.strings(0), row, sketch);
                output.accept(sketch, results);
            }
            return results;
        };
    }

    @Override
    public S newState() {
        return empty.get();
    }

    @Override
    public Rows<S> read(Column values) {
        return input.apply(values);
    }

    @Override
    public void merge(S state, S other) {
        BytesColumn written = new BytesColumn();
        SketchStateWriter.append(other, written);
        SketchStateReader.merge(written, 0, state);
    }

    @Override
    public long sizeBytes(S state) {
        return state.sizeBytes();
    }

    @Override
    public void finish(S state, Column results) {
        output.accept(state, results);
    }
}
