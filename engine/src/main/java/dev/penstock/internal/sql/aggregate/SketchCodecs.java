package dev.penstock.internal.sql.aggregate;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.format.binary.ValueCodecs;
import dev.penstock.internal.sql.aggregate.sketch.HashedValueBytes;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import dev.penstock.internal.sql.aggregate.sketch.distinct.Bitmap;
import dev.penstock.internal.sql.aggregate.sketch.distinct.BitmapBytes;
import dev.penstock.internal.sql.aggregate.sketch.distinct.DistinctKernels;
import dev.penstock.internal.sql.aggregate.sketch.distinct.HyperLogLog;
import dev.penstock.internal.sql.aggregate.sketch.distinct.HyperLogLogBytes;
import dev.penstock.internal.sql.aggregate.sketch.distinct.UniqSketch;
import dev.penstock.internal.sql.aggregate.sketch.distribution.DDSketch;
import dev.penstock.internal.sql.aggregate.sketch.distribution.DecayingSum;
import dev.penstock.internal.sql.aggregate.sketch.distribution.ReservoirSketch;
import dev.penstock.internal.sql.aggregate.sketch.distribution.StreamingHistogram;
import dev.penstock.internal.sql.aggregate.sketch.distribution.TDigest;
import dev.penstock.internal.sql.aggregate.sketch.distribution.TimingSketch;
import dev.penstock.internal.sql.aggregate.sketch.frequent.SpaceSaving;
import dev.penstock.internal.sql.aggregate.sketch.frequent.TopKernels;
import java.math.BigInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Translates between ClickHouse's bytes of each sketch and the String that {@link SketchStateWriter} makes of it. */
public final class SketchCodecs {
    private SketchCodecs() {}

    public static ValueCodec uniq() {
        return of(UniqSketch::new, UniqSketch::readBinary, UniqSketch::writeBinary);
    }

    public static ValueCodec uniqHll12(Type type) {
        int keyBytes = Long.bitCount(HashedValueBytes.mask(type)) / Byte.SIZE;
        return counting(DistinctKernels.shapeOfUniqHll12(type), keyBytes);
    }

    public static ValueCodec uniqCombined(Type type, int precision, int askedHashBits) {
        HyperLogLog.Shape shape = DistinctKernels.shapeOfUniqCombined(type, precision, askedHashBits);
        return counting(shape, shape.hashBits() / Byte.SIZE);
    }

    private static ValueCodec counting(HyperLogLog.Shape shape, int keyBytes) {
        HyperLogLogBytes bytes = new HyperLogLogBytes(shape, keyBytes);
        return of(() -> new HyperLogLog(shape), bytes::read, bytes::write);
    }

    /** For a type of up to 64 bits. */
    public static ValueCodec reservoir(Type type) {
        ValueCodec bits = ValueCodecs.rowBinary(type)
                .mapped(
                        value -> value instanceof Double number
                                ? Double.doubleToRawLongBits(number)
                                : ((Number) value).longValue(),
                        value -> {
                            if (type instanceof FloatType) {
                                return Double.longBitsToDouble((Long) value);
                            }
                            return type instanceof DecimalType ? BigInteger.valueOf((Long) value) : value;
                        });
        return of(
                ReservoirSketch::new,
                (sketch, input) -> sketch.readBinary(input, bits),
                (sketch, output) -> sketch.writeBinary(output, bits));
    }

    public static ValueCodec digest() {
        return of(TDigest::new, TDigest::readBinary, TDigest::writeBinary);
    }

    public static ValueCodec timings() {
        return of(TimingSketch::new, TimingSketch::readBinary, TimingSketch::writeBinary);
    }

    public static ValueCodec logarithmicBins(double accuracy) {
        return of(() -> new DDSketch(accuracy), DDSketch::readBinary, DDSketch::writeBinary);
    }

    public static ValueCodec histogram(int binCount) {
        return of(
                () -> new StreamingHistogram(binCount),
                StreamingHistogram::readBinary,
                StreamingHistogram::writeBinary);
    }

    public static ValueCodec decayingSum(double halfLife) {
        return of(() -> new DecayingSum(halfLife), DecayingSum::readBinary, DecayingSum::writeBinary);
    }

    public static ValueCodec top(Type type, ValueCodec values, Supplier<SpaceSaving> empty) {
        ValueCodec keys = values.mapped(value -> TopKernels.unboxed(type, value), key -> TopKernels.boxed(type, key));
        return of(
                empty,
                (sketch, input) -> sketch.readBinary(input, keys),
                (sketch, output) -> sketch.writeBinary(output, keys));
    }

    public static ValueCodec bitmap(IntegerType type) {
        BitmapBytes bytes = new BitmapBytes(type);
        return of(Bitmap::new, bytes::read, bytes::write);
    }

    private static <S extends Sketch> ValueCodec of(
            Supplier<S> empty, BiConsumer<S, BinaryInput> reader, BiConsumer<S, BinaryOutput> writer) {
        return new ValueCodec(
                input -> {
                    S sketch = empty.get();
                    reader.accept(sketch, input);
                    BytesColumn states = new BytesColumn();
                    SketchStateWriter.append(sketch, states);
                    return states.get(0);
                },
                (state, output) -> {
                    S sketch = empty.get();
                    SketchStateReader.load((Bytes) state, sketch);
                    writer.accept(sketch, output);
                });
    }
}
