package dev.penstock.internal.sql.aggregate.sketch.frequent;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.aggregate.sketch.DistinctValueHashes;
import dev.penstock.internal.sql.aggregate.sketch.HashedValueBytes;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import dev.penstock.internal.sql.aggregate.sketch.distribution.QuantileKernels;
import java.util.List;

/**
 * The most frequent values of one type, as an array. If its elements are tuples, each value has its count and its error.
 * The weighted function takes pairs of a value and its weight.
 */
public final class TopKernels {
    private TopKernels() {}

    /** Strings, and numbers of up to 64 bits. */
    public static boolean supports(Type type) {
        return type.isText() || DistinctValueHashes.of(type) == DistinctValueHashes.NUMBER;
    }

    public static SketchKernel<SpaceSaving> top(Type type, int count, int capacity) {
        long hashedBits = HashedValueBytes.mask(type);
        return new SketchKernel<>(
                () -> new SpaceSaving(capacity, hashedBits),
                column -> {
                    Column values = QuantileKernels.valuesOf(column);
                    LongColumn weights = QuantileKernels.weightsOf(column);
                    return (sketch, from, to) -> {
                        for (int row = from; row < to; row++) {
                            sketch.add(
                                    values instanceof BytesColumn strings
                                            ? strings.get(row)
                                            : (Object) HashedValueBytes.bits(type, values, row),
                                    weights == null ? 1 : weights.getLong(row));
                        }
                    };
                },
                (sketch, results) -> {
                    ArrayColumn arrays = (ArrayColumn) results;
                    for (SpaceSaving.Estimate estimate : sketch.top(count)) {
                        Object value = boxed(type, estimate.value());
                        arrays.elements()
                                .append(
                                        arrays.elements() instanceof TupleColumn
                                                ? List.of(value, estimate.count(), estimate.error())
                                                : value);
                    }
                    arrays.endValue();
                },
                true);
    }

    public static Object unboxed(Type type, Object value) {
        if (!(value instanceof Double number)) {
            return value;
        }
        return type == FLOAT32
                ? Integer.toUnsignedLong(Float.floatToRawIntBits(number.floatValue()))
                : Double.doubleToRawLongBits(number);
    }

    public static Object boxed(Type type, Object value) {
        if (!(type instanceof FloatType)) {
            return value;
        }
        long bits = (Long) value;
        return type == FLOAT32 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }
}
