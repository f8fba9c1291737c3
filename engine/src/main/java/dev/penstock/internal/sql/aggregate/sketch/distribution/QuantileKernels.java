package dev.penstock.internal.sql.aggregate.sketch.distribution;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import com.google.common.primitives.UnsignedLong;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The approximate quantiles of values of one type. A weighted function takes pairs of a value and its weight. A result
 * is an array with an element for each level, or the one quantile itself, as the class of the results' column says.
 */
public final class QuantileKernels {
    private static final int MOST_DIGITS_IN_A_LONG = 18;

    private QuantileKernels() {}

    public static SketchKernel<ReservoirSketch> sampled(Type type, double[] levels) {
        LongToDoubleFunction number = number(type);
        return new SketchKernel<>(
                ReservoirSketch::new,
                column -> {
                    long[] values = bits(type, column);
                    if (!(type instanceof FloatType && hasNan(values))) {
                        return (sketch, from, to) -> sketch.addAll(values, from, to);
                    }
                    return (sketch, from, to) -> {
                        for (int row = from; row < to; row++) {
                            if (!Double.isNaN(Double.longBitsToDouble(values[row]))) {
                                sketch.add(values[row]);
                            }
                        }
                    };
                },
                output(levels, sketch -> sketch.quantiles(levels, number)),
                true);
    }

    private static boolean hasNan(long[] bits) {
        for (long value : bits) {
            if (Double.isNaN(Double.longBitsToDouble(value))) {
                return true;
            }
        }
        return false;
    }

    public static SketchKernel<TDigest> digested(Type type, double[] levels) {
        return new SketchKernel<>(
                TDigest::new,
                column -> {
                    double[] values = numbers(type, valuesOf(column));
                    LongColumn weights = weightsOf(column);
                    return (sketch, from, to) -> {
                        for (int row = from; row < to; row++) {
                            sketch.add(
                                    (float) values[row], weights == null ? 1 : (float) unsigned(weights.getLong(row)));
                        }
                    };
                },
                output(levels, sketch -> sketch.quantiles(levels)),
                true);
    }

    public static SketchKernel<TimingSketch> timed(Type type, double[] levels) {
        return new SketchKernel<>(
                TimingSketch::new,
                column -> {
                    double[] values = numbers(type, valuesOf(column));
                    LongColumn weights = weightsOf(column);
                    return (sketch, from, to) -> {
                        for (int row = from; row < to; row++) {
                            if (!(values[row] >= 0 && values[row] <= 0x1p63)) {
                                continue;
                            }
                            if (weights == null) {
                                sketch.add((long) values[row]);
                            } else {
                                sketch.addWeighted((long) values[row], weights.getLong(row));
                            }
                        }
                    };
                },
                output(levels, sketch -> sketch.quantiles(levels)),
                false);
    }

    public static SketchKernel<DDSketch> binned(Type type, double[] levels, double accuracy) {
        return new SketchKernel<>(
                () -> new DDSketch(accuracy),
                column -> {
                    double[] values = numbers(type, column);
                    return (sketch, from, to) -> {
                        for (int row = from; row < to; row++) {
                            sketch.add(values[row]);
                        }
                    };
                },
                output(
                        levels,
                        sketch -> Arrays.stream(levels).map(sketch::quantile).toArray()),
                false);
    }

    public static Column valuesOf(Column column) {
        return column instanceof TupleColumn pairs ? pairs.elements().get(0) : column;
    }

    public static @Nullable LongColumn weightsOf(Column column) {
        return column instanceof TupleColumn pairs
                ? (LongColumn) pairs.elements().get(1)
                : null;
    }

    /** Each value in 64 bits: a count of its units where that fits, and otherwise the bits of a Float64. */
    static long[] bits(Type type, Column column) {
        if (column instanceof LongColumn longs) {
            return longs.toArray();
        }
        if (column instanceof DoubleColumn floats) {
            return floats.bits().toArray();
        }
        long[] bits = new long[column.size()];
        if (isHeldAsFloat(type)) {
            Arrays.setAll(
                    bits,
                    row -> Double.doubleToRawLongBits(
                            ((Bits128Column) column).get(row).doubleValue()));
        } else {
            Arrays.setAll(bits, ((Bits128Column) column)::low);
        }
        return bits;
    }

    /** ClickHouse computes in Float64, so a sample of wide decimals loses nothing that a result would show. */
    private static boolean isHeldAsFloat(Type type) {
        return type instanceof FloatType
                || (type instanceof DecimalType decimal && decimal.precision() > MOST_DIGITS_IN_A_LONG);
    }

    private static LongToDoubleFunction number(Type type) {
        if (isHeldAsFloat(type)) {
            return Double::longBitsToDouble;
        }
        return type == UINT64 ? QuantileKernels::unsigned : units -> (double) units;
    }

    private static double unsigned(long bits) {
        return bits >= 0 ? (double) bits : UnsignedLong.fromLongBits(bits).doubleValue();
    }

    static double[] numbers(Type type, Column column) {
        long[] bits = bits(type, column);
        LongToDoubleFunction number = number(type);
        double[] numbers = new double[bits.length];
        for (int row = 0; row < bits.length; row++) {
            numbers[row] = number.applyAsDouble(bits[row]);
        }
        return numbers;
    }

    private static <S extends Sketch> BiConsumer<S, Column> output(double[] levels, Function<S, double[]> quantilesOf) {
        double[] ofNoValues = new double[levels.length];
        Arrays.fill(ofNoValues, Double.NaN);
        return (sketch, results) -> {
            Column elements = results instanceof ArrayColumn arrays ? arrays.elements() : results;
            for (double quantile : sketch.isEmpty() ? ofNoValues : quantilesOf.apply(sketch)) {
                append(quantile, elements);
            }
            if (results instanceof ArrayColumn arrays) {
                arrays.endValue();
            }
        };
    }

    /** A type that counts units drops the fraction, and has 0 for nan. */
    private static void append(double quantile, Column results) {
        if (results instanceof DoubleColumn floats) {
            floats.add(quantile);
        } else if (results instanceof LongColumn times) {
            times.add((long) quantile);
        } else {
            results.append(new BigDecimal(Double.isNaN(quantile) ? 0 : quantile).toBigInteger());
        }
    }
}
