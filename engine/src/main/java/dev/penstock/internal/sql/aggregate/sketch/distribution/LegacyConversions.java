package dev.penstock.internal.sql.aggregate.sketch.distribution;

import static dev.penstock.internal.base.type.IntegerType.UINT32;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import dev.penstock.internal.sql.plan.ColumnKernel;
import java.util.Arrays;

/**
 * Kernels that make sketches of the states that Penstock 0.1 stored, where those hold the values themselves. Each takes
 * an array of pairs: a random rank and a value, sorted by rank, or a value and its weight.
 */
public final class LegacyConversions {
    private static final double[] NO_LEVELS = {};

    private LegacyConversions() {}

    public static ColumnKernel toReservoir(Type type) {
        return converting(QuantileKernels.sampled(type, NO_LEVELS).reading(pairs -> {
            long[] values = QuantileKernels.bits(type, second(pairs));
            return (sketch, from, to) -> sketch.merge(Arrays.copyOfRange(values, from, to), total(pairs, from, to));
        }));
    }

    public static ColumnKernel toDigest(Type type) {
        return converting(QuantileKernels.digested(type, NO_LEVELS).reading(pairs -> {
            double[] values = QuantileKernels.numbers(type, second(pairs));
            return (sketch, from, to) -> {
                float weight = (float) total(pairs, from, to) / (to - from);
                for (int row = from; row < to; row++) {
                    sketch.add((float) values[row], weight);
                }
            };
        }));
    }

    /** How many values a sample stands for. A full one kept the lowest ranks of all, so their density tells. */
    private static long total(Column pairs, int from, int to) {
        if (to - from < ReservoirSketch.CAPACITY) {
            return (long) to - from;
        }
        double highestRank = Math.max(1, ((LongColumn) first(pairs)).getLong(to - 1));
        return Math.max(
                ReservoirSketch.CAPACITY,
                Math.round(ReservoirSketch.CAPACITY * UINT32.maximum().doubleValue() / highestRank));
    }

    public static ColumnKernel toTimings(Type type) {
        return converting(QuantileKernels.timed(type, NO_LEVELS).reading(pairs -> (sketch, from, to) -> {
            for (int row = from; row < to; row++) {
                sketch.addRepeated(((LongColumn) first(pairs)).getLong(row), ((LongColumn) second(pairs)).getLong(row));
            }
        }));
    }

    /** A kernel that takes weights reads the pairs as they are. */
    public static ColumnKernel converting(SketchKernel<?> kernel) {
        return kernel.givingStates().overArrays();
    }

    private static Column first(Column pairs) {
        return ((TupleColumn) pairs).elements().get(0);
    }

    private static Column second(Column pairs) {
        return ((TupleColumn) pairs).elements().get(1);
    }
}
