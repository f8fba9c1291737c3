package dev.penstock.internal.sql.aggregate.sketch.distribution;

import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchRadixSort;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongToDoubleFunction;

/**
 * The sketch of {@code quantile}: a uniform sample of 8,192 values. Its random numbers are ClickHouse's, with the same
 * seed, so the same values in the same order give the same sample. A value is any 64 bits.
 */
public final class ReservoirSketch implements Sketch {
    public static final int CAPACITY = 8192;

    private static final long SEED = 123_459;
    static final long MULTIPLIER = 6_364_136_223_846_793_005L;
    private static final long GREATEST_RANDOM = 0xFFFFFFFFL;

    private long[] samples = new long[4];
    private long total;
    private long random = SEED;

    public void add(long value) {
        if (total < CAPACITY) {
            if (total == samples.length) {
                samples = Arrays.copyOf(samples, Math.min(CAPACITY, 2 * samples.length));
            }
            samples[(int) total++] = value;
            return;
        }
        long place = randomBelow(++total);
        if (place < CAPACITY) {
            samples[(int) place] = value;
        }
    }

    /** The same as adding the values one by one. The loop keeps the generator in a register. */
    public void addAll(long[] values, int from, int to) {
        int at = from;
        for (; at < to && (total < CAPACITY || total + to - at > GREATEST_RANDOM); at++) {
            add(values[at]);
        }
        long state = random;
        long count = total;
        for (; at < to; at++) {
            long place = output(state) % ++count;
            state *= MULTIPLIER;
            if (place < CAPACITY) {
                samples[(int) place] = values[at];
            }
        }
        random = state;
        total = count;
    }

    private long randomBelow(long limit) {
        if (limit > GREATEST_RANDOM) {
            return Long.remainderUnsigned(nextRandom() << Integer.SIZE | nextRandom(), limit);
        }
        return nextRandom() % limit;
    }

    /** The generator pcg32_fast. */
    private long nextRandom() {
        long bits = random;
        random *= MULTIPLIER;
        return output(bits);
    }

    static long output(long bits) {
        return (bits ^ bits >>> 22) >>> (22 + (int) (bits >>> 61)) & GREATEST_RANDOM;
    }

    private int size() {
        return (int) Math.min(total, CAPACITY);
    }

    @Override
    public void merge(SketchStateReader state) {
        long otherTotal = state.readNumber();
        merge(state.readNumbers(), otherTotal);
    }

    /** Adds a sample that stands for so many values, and may take its array over. */
    public void merge(long[] others, long otherTotal) {
        if (otherTotal <= CAPACITY) {
            addAll(others, 0, others.length);
        } else if (total <= CAPACITY) {
            long[] own = samples;
            int ownCount = size();
            samples = others;
            total = otherTotal;
            addAll(own, 0, ownCount);
        } else {
            total += otherTotal;
            takeShare(others, (double) total / otherTotal);
        }
    }

    /** Replaces one value in every so many by the other sample's. */
    private void takeShare(long[] others, double step) {
        if (2 * step >= CAPACITY) {
            long place = randomBelow((long) step);
            if (place < CAPACITY) {
                samples[(int) place] = others[(int) place];
            }
            return;
        }
        for (double place = 0; place < CAPACITY; place += step) {
            samples[(int) place] = others[(int) place];
        }
    }

    /** Interpolates between the two nearest values. The sketch must not be empty. */
    public double[] quantiles(double[] levels, LongToDoubleFunction number) {
        long[] keys = new long[size()];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = SketchRadixSort.flippedFloat(Double.doubleToLongBits(number.applyAsDouble(samples[i])));
        }
        int[] neighbours = new int[2 * levels.length];
        Arrays.setAll(neighbours, i -> (int) (levels[i / 2] * (keys.length - 1)) + i % 2);
        SketchRadixSort.select(keys, neighbours);
        IntToDoubleFunction sorted = at -> Double.longBitsToDouble(SketchRadixSort.flippedFloat(keys[at]));
        double[] results = new double[levels.length];
        for (int i = 0; i < levels.length; i++) {
            double index = levels[i] * (keys.length - 1);
            int left = (int) index;
            results[i] = left == keys.length - 1
                    ? sorted.applyAsDouble(left)
                    : sorted.applyAsDouble(left) * (left + 1 - index) + sorted.applyAsDouble(left + 1) * (index - left);
        }
        return results;
    }

    @Override
    public void write(SketchStateWriter state) {
        state.writeNumber(total);
        state.writeNumbers(samples, size());
    }

    @Override
    public boolean isEmpty() {
        return total == 0;
    }

    @Override
    public long sizeBytes() {
        return (long) Long.BYTES * samples.length;
    }

    /** ClickHouse's bytes are the capacity, the total, the state of the generator as text, and the sample. */
    public void readBinary(BinaryInput input, ValueCodec bits) {
        long capacity = input.littleEndianLong();
        total = input.littleEndianLong();
        if (capacity != CAPACITY || total < 0) {
            throw ValueCodec.damaged("declares a sample of %d out of %d values".formatted(capacity, total));
        }
        input.skip(input.varint());
        samples = new long[input.require(size())];
        Arrays.setAll(samples, i -> (Long) bits.read(input));
    }

    public void writeBinary(BinaryOutput output, ValueCodec bits) {
        output.littleEndian(CAPACITY, Long.BYTES);
        output.littleEndian(total, Long.BYTES);
        output.string(MULTIPLIER + " 0 " + Long.toUnsignedString(random));
        Arrays.stream(samples, 0, size()).forEach(sample -> bits.write(sample, output));
    }
}
