package dev.penstock.internal.sql.aggregate.sketch.distribution;

import com.google.common.primitives.Ints;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The kernels of {@code groupArraySample}. Each takes an array for each group, and gives an array of values. */
public record GroupArraySampleKernels(int size, long seed) {
    /** The random numbers are ClickHouse's, so the same seed and rows give the same sample. */
    public Column ofValues(KernelInput input) {
        ArrayColumn groups = input.arrays(0);
        ArrayColumn results = (ArrayColumn) input.newResult();
        for (int group = 0; group < input.rowCount(); group++) {
            int start = groups.start(group);
            int count = groups.end(group) - start;
            int[] kept = IntStream.range(start, start + Math.min(size, count)).toArray();
            long random = seed | 3;
            for (int i = kept.length; i < count; i++) {
                long place = ReservoirSketch.output(random) % (i + 1);
                random *= ReservoirSketch.MULTIPLIER;
                if (place < size) {
                    kept[(int) place] = start + i;
                }
            }
            append(groups.elements(), kept, results);
        }
        return results;
    }

    /** Takes pairs of a sample and the count of the values that it stands for. */
    public Column ofStates(KernelInput input) {
        ArrayColumn groups = input.arrays(0);
        ArrayColumn samples =
                (ArrayColumn) ((TupleColumn) groups.elements()).elements().get(0);
        LongColumn totals =
                (LongColumn) ((TupleColumn) groups.elements()).elements().get(1);
        ArrayColumn results = (ArrayColumn) input.newResult();
        for (int group = 0; group < input.rowCount(); group++) {
            int[] kept = {};
            long total = 0;
            for (int state = groups.start(group); state < groups.end(group); state++) {
                int[] other = IntStream.range(samples.start(state), samples.end(state))
                        .toArray();
                kept = merged(kept, total, other, totals.getLong(state));
                total += totals.getLong(state);
            }
            append(samples.elements(), kept, results);
        }
        return results;
    }

    /** Draws without replacement from all the values that two samples stand for. It reorders the samples. */
    private int[] merged(int[] left, long leftTotal, int[] right, long rightTotal) {
        if (left.length + right.length <= size) {
            return Ints.concat(left, right);
        }
        SplittableRandom random = new SplittableRandom(seed + leftTotal);
        int[] drawn = new int[size];
        int fromLeft = 0;
        for (int i = 0; i < size; i++) {
            boolean isLeft = random.nextLong(leftTotal + rightTotal - i) < leftTotal - fromLeft;
            int[] source = isLeft ? left : right;
            int remaining = source.length - (isLeft ? fromLeft++ : i - fromLeft);
            int place = random.nextInt(remaining);
            drawn[i] = source[place];
            source[place] = source[remaining - 1];
        }
        return drawn;
    }

    private static void append(Column values, int[] rows, ArrayColumn results) {
        results.elements().addAll(values.take(rows), 0, rows.length);
        results.endValue();
    }
}
