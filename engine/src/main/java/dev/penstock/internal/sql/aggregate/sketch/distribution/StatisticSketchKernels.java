package dev.penstock.internal.sql.aggregate.sketch.distribution;

import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import java.util.function.ToDoubleFunction;

/** The aggregates, other than quantiles, whose sketches take integers and floats as Float64. */
public final class StatisticSketchKernels {
    private StatisticSketchKernels() {}

    public static SketchKernel<StreamingHistogram> histogram(Type type, int binCount) {
        return new SketchKernel<>(
                () -> new StreamingHistogram(binCount),
                column -> {
                    double[] values = QuantileKernels.numbers(type, column);
                    return (sketch, from, to) -> {
                        for (int row = from; row < to; row++) {
                            sketch.add(values[row], 1);
                        }
                    };
                },
                (sketch, results) -> results.append(sketch.bins()),
                true);
    }

    /** Takes pairs of a value and its time, both Float64. */
    public static SketchKernel<DecayingSum> movingAverage(double halfLife) {
        return new SketchKernel<>(
                () -> new DecayingSum(halfLife),
                pairs -> {
                    DoubleColumn values =
                            (DoubleColumn) ((TupleColumn) pairs).elements().get(0);
                    DoubleColumn times =
                            (DoubleColumn) ((TupleColumn) pairs).elements().get(1);
                    return (sketch, from, to) -> {
                        for (int row = from; row < to; row++) {
                            sketch.add(values.getDouble(row), times.getDouble(row));
                        }
                    };
                },
                (sketch, results) -> results.append(sketch.average()),
                false);
    }

    /** Takes pairs of Float64. */
    public static SketchKernel<CentralMoments> moments(ToDoubleFunction<CentralMoments> statistic) {
        return new SketchKernel<>(
                CentralMoments::new,
                pairs -> {
                    DoubleColumn xs =
                            (DoubleColumn) ((TupleColumn) pairs).elements().get(0);
                    DoubleColumn ys =
                            (DoubleColumn) ((TupleColumn) pairs).elements().get(1);
                    return (sketch, from, to) -> {
                        for (int row = from; row < to; row++) {
                            sketch.add(1, xs.getDouble(row), ys.getDouble(row));
                        }
                    };
                },
                (sketch, results) -> results.append(statistic.applyAsDouble(sketch)),
                false);
    }
}
