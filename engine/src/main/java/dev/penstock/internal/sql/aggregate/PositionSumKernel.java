package dev.penstock.internal.sql.aggregate;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.aggregate.term.ListTerms;
import dev.penstock.internal.sql.plan.AggregateKernel;
import dev.penstock.internal.sql.plan.Term;
import java.util.Arrays;

/** Adds up arrays of integers position by position, for {@code sumForEach}. The sums have 64 bits, and wrap. */
final class PositionSumKernel implements AggregateKernel<PositionSumKernel.Sums> {
    static final class Sums {
        private long[] byPosition = {};

        private long[] withRoomFor(int size) {
            if (size > byPosition.length) {
                byPosition = Arrays.copyOf(byPosition, size);
            }
            return byPosition;
        }
    }

    private PositionSumKernel() {}

    static Term sums(AggregatedRows rows, Term arrays) {
        boolean isSigned = IntegerType.of(ListTerms.elementType(arrays)).signed();
        return rows.aggregate(new ArrayType(IntegerType.of(Long.SIZE, isSigned)), new PositionSumKernel(), arrays);
    }

    @Override
    public Sums newState() {
        return new Sums();
    }

    @Override
    public Rows<Sums> read(Column values) {
        ArrayColumn arrays = (ArrayColumn) values;
        LongColumn addends = (LongColumn) arrays.elements();
        return (state, from, to) -> {
            for (int row = from; row < to; row++) {
                int start = arrays.start(row);
                int size = arrays.end(row) - start;
                long[] sums = state.withRoomFor(size);
                for (int i = 0; i < size; i++) {
                    sums[i] += addends.getLong(start + i);
                }
            }
        };
    }

    @Override
    public void merge(Sums state, Sums other) {
        long[] sums = state.withRoomFor(other.byPosition.length);
        for (int i = 0; i < other.byPosition.length; i++) {
            sums[i] += other.byPosition[i];
        }
    }

    @Override
    public long sizeBytes(Sums state) {
        return Long.BYTES * (4L + state.byPosition.length);
    }

    @Override
    public void finish(Sums state, Column results) {
        ArrayColumn arrays = (ArrayColumn) results;
        for (long sum : state.byPosition) {
            ((LongColumn) arrays.elements()).add(sum);
        }
        arrays.endValue();
    }

    @Override
    public boolean isOrderSensitive() {
        return false;
    }
}
