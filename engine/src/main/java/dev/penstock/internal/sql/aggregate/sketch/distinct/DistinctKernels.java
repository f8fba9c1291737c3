package dev.penstock.internal.sql.aggregate.sketch.distinct;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.UINT32;

import com.google.common.primitives.UnsignedLong;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.hash.NumberHashing;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.aggregate.sketch.DistinctValueHashes;
import dev.penstock.internal.sql.aggregate.sketch.HashedValueBytes;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;
import java.util.function.Function;
import java.util.function.Supplier;

/** The approximate counts of different values of one type. Several arguments are one tuple. Each gives a UInt64. */
public final class DistinctKernels {
    private DistinctKernels() {}

    public static SketchKernel<?> uniq(Type type) {
        DistinctValueHashes kind = DistinctValueHashes.of(type);
        return counting(
                UniqSketch::new,
                values -> kind == DistinctValueHashes.COMPOUND
                        ? kind.keys(type, values)
                        : mixed(kind.keys(type, values)));
    }

    public static SketchKernel<?> uniqHll12(Type type) {
        DistinctValueHashes kind = DistinctValueHashes.of(type);
        HyperLogLog.Shape shape = shapeOfUniqHll12(type);
        long ownBits = HashedValueBytes.mask(type);
        return counting(() -> new HyperLogLog(shape), values -> {
            long[] keys = kind.keys(type, values);
            for (int row = 0; row < keys.length && kind == DistinctValueHashes.NUMBER; row++) {
                keys[row] = type instanceof FloatType ? asFloat(type, keys[row]) : keys[row] & ownBits;
            }
            return keys;
        });
    }

    /** ClickHouse takes a float's bits for an integer, converts that to a float again, and hashes the bits of this. */
    private static long asFloat(Type type, long bits) {
        return type == FLOAT32
                ? Float.floatToRawIntBits((float) bits)
                : Double.doubleToRawLongBits(UnsignedLong.fromLongBits(bits).doubleValue());
    }

    public static HyperLogLog.Shape shapeOfUniqHll12(Type type) {
        return HyperLogLog.Shape.ofUniqHll12(
                DistinctValueHashes.of(type) == DistinctValueHashes.COMPOUND ? key -> key : NumberHashing::mix32);
    }

    /** Strings have hashes of 64 bits even where 32 are asked for. */
    public static HyperLogLog.Shape shapeOfUniqCombined(Type type, int precision, int askedHashBits) {
        return HyperLogLog.Shape.ofUniqCombined(
                precision, DistinctValueHashes.of(type) == DistinctValueHashes.TEXT ? Long.SIZE : askedHashBits);
    }

    public static SketchKernel<?> uniqCombined(Type type, int precision, int askedHashBits) {
        DistinctValueHashes kind = DistinctValueHashes.of(type);
        HyperLogLog.Shape shape = shapeOfUniqCombined(type, precision, askedHashBits);
        return counting(() -> new HyperLogLog(shape), values -> {
            long[] keys = type == WideIntegerType.UINT128
                    ? DistinctValueHashes.sipHashes(type, values)
                    : kind.keys(type, values);
            long[] hashes = kind == DistinctValueHashes.NUMBER ? mixed(keys) : keys;
            for (int row = 0; row < hashes.length && shape.hashBits() == Integer.SIZE; row++) {
                hashes[row] = UINT32.wrap(hashes[row]);
            }
            return hashes;
        });
    }

    private static long[] mixed(long[] keys) {
        for (int row = 0; row < keys.length; row++) {
            keys[row] = NumberHashing.mix64(keys[row]);
        }
        return keys;
    }

    private static SketchKernel<DistinctSketch> counting(
            Supplier<DistinctSketch> empty, Function<Column, long[]> keysOf) {
        return new SketchKernel<>(
                empty,
                values -> {
                    long[] keys = keysOf.apply(values);
                    return (sketch, from, to) -> sketch.add(keys, from, to);
                },
                (sketch, counts) -> ((LongColumn) counts).add(sketch.estimate()),
                false);
    }
}
