package dev.penstock.internal.sql.aggregate.sketch.distribution;

import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchRadixSort;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.stream.LongStream;

/**
 * The sketch of {@code quantileDD}: counts in bins whose bounds are the powers of a base, so that the relative error is the
 * same for all values. A state has its own base, since programs write such states with any. Where two differ, the finer
 * bins are spread over the coarser.
 */
public final class DDSketch implements Sketch {
    public static final double FINEST_ACCURACY = 1e-6;

    private static final int FIRST_SLOTS = 4;
    private static final int SLOT_MIXER = 0x9E3779B9;

    /** The marks in ClickHouse's bytes. */
    private static final int LOGARITHMIC = 0x02;

    private static final int POSITIVE = 0x01;
    private static final int NEGATIVE = 0x03;
    private static final int ZEROS = 0x04;
    private static final int DENSE = 0x0C;
    private static final int SPARSE = 0x04;

    /** The bin with the key k starts at the base to the power of k - offset. */
    private record Scale(double base, double offset, double keysPerLogarithm) {
        Scale(double base, double offset) {
            this(base, offset, 1 / Math.log(base));
        }

        double logarithm(long key) {
            return (key - offset) / keysPerLogarithm;
        }

        double key(double logarithm) {
            return logarithm * keysPerLogarithm + offset;
        }
    }

    /** The counts of the values of one sign, by key. */
    private static final class Bins {
        /** A hash table with open addressing, at most half full. A slot is free if its count is 0. */
        private int[] slotKeys = new int[FIRST_SLOTS];

        private double[] counts = new double[FIRST_SLOTS];
        private int size;
        private double total;

        void add(int key, double count) {
            if (count > 0) {
                int slot = slotOf(key);
                size += counts[slot] == 0 ? 1 : 0;
                slotKeys[slot] = key;
                counts[slot] += count;
                total += count;
                if (size > counts.length / 2) {
                    grow();
                }
            }
        }

        private int slotOf(int key) {
            int mask = counts.length - 1;
            int slot = (key * SLOT_MIXER) >>> Integer.numberOfLeadingZeros(mask);
            while (slotKeys[slot] != key && counts[slot] != 0) {
                slot = (slot + 1) & mask;
            }
            return slot;
        }

        private void grow() {
            int[] oldKeys = slotKeys;
            double[] oldCounts = counts;
            slotKeys = new int[2 * oldKeys.length];
            counts = new double[slotKeys.length];
            for (int old = 0; old < oldKeys.length; old++) {
                if (oldCounts[old] != 0) {
                    int slot = slotOf(oldKeys[old]);
                    slotKeys[slot] = oldKeys[old];
                    counts[slot] = oldCounts[old];
                }
            }
        }

        double count(long key) {
            return counts[slotOf((int) key)];
        }

        long[] keys() {
            long[] keys = new long[size];
            for (int slot = 0, found = 0; found < size; slot++) {
                keys[found] = slotKeys[slot];
                found += counts[slot] == 0 ? 0 : 1;
            }
            SketchRadixSort.sort(keys, 0, size);
            return keys;
        }

        /** The first key at which the counts so far are enough. There is at least one key. */
        long keyWhere(DoublePredicate isEnough) {
            long[] keys = keys();
            int index = 0;
            double reached = count(keys[0]);
            while (index < keys.length - 1 && !isEnough.test(reached)) {
                reached += count(keys[++index]);
            }
            return keys[index];
        }

        /** The target's scale is no finer than the source's. A bin's values count as evenly spread. */
        void addTo(Bins target, Scale from, Scale to) {
            for (long key : keys()) {
                if (from.equals(to)) {
                    target.add((int) key, count(key));
                    continue;
                }
                double start = from.logarithm(key);
                int first = (int) Math.floor(to.key(start));
                double share =
                        Math.max(0, Math.min(1, Math.expm1(to.logarithm(first + 1L) - start) / (from.base() - 1)));
                target.add(first, count(key) * share);
                target.add(first + 1, count(key) * (1 - share));
            }
        }
    }

    private double accuracy;
    private Scale scale;
    private Bins positive = new Bins();
    private Bins negative = new Bins();
    private double zeros;

    public DDSketch(double accuracy) {
        this.accuracy = accuracy;
        scale = new Scale((1 + accuracy) / (1 - accuracy), 0);
    }

    /** Skips nan and the infinities. */
    public void add(double value) {
        double magnitude = Math.abs(value);
        if (magnitude <= Double.MIN_NORMAL * scale.base()) {
            zeros++;
        } else if (Double.isFinite(value)) {
            (value > 0 ? positive : negative).add((int) scale.key(Math.log(magnitude)), 1);
        }
    }

    /** The sketch must not be empty. */
    public double quantile(double level) {
        double rank = level * Math.max(0, negative.total + zeros + positive.total - 1);
        if (rank < negative.total) {
            return -value(negative.keyWhere(reached -> reached >= negative.total - rank));
        }
        if (rank < zeros + negative.total || positive.total == 0) {
            return 0;
        }
        return value(positive.keyWhere(reached -> reached > rank - zeros - negative.total));
    }

    private double value(long key) {
        return Math.exp(scale.logarithm(key)) * (1 + accuracy);
    }

    private void use(Scale other) {
        if (!other.equals(scale)) {
            scale = other;
            accuracy = (other.base() - 1) / (other.base() + 1);
        }
    }

    @Override
    public void merge(SketchStateReader state) {
        DDSketch other = new DDSketch(accuracy);
        other.load(state);
        if (other.scale.base() > scale.base()) {
            positive = rescaled(positive, other.scale);
            negative = rescaled(negative, other.scale);
            use(other.scale);
        }
        other.positive.addTo(positive, other.scale, scale);
        other.negative.addTo(negative, other.scale, scale);
        zeros += other.zeros;
    }

    private Bins rescaled(Bins bins, Scale coarser) {
        Bins result = new Bins();
        bins.addTo(result, scale, coarser);
        return result;
    }

    @Override
    public void load(SketchStateReader state) {
        use(new Scale(state.readDouble(), state.readDouble()));
        zeros = state.readDouble();
        for (Bins bins : List.of(positive, negative)) {
            long[] keys = state.readSorted();
            double[] counts = state.readDoubles();
            for (int i = 0; i < keys.length; i++) {
                bins.add((int) keys[i], counts[i]);
            }
        }
    }

    @Override
    public void write(SketchStateWriter state) {
        state.writeDouble(scale.base());
        state.writeDouble(scale.offset());
        state.writeDouble(zeros);
        for (Bins bins : List.of(positive, negative)) {
            long[] keys = bins.keys();
            state.writeSorted(keys, keys.length);
            state.writeDoubles(Arrays.stream(keys).mapToDouble(bins::count).toArray(), keys.length);
        }
    }

    @Override
    public boolean isEmpty() {
        return zeros + positive.total + negative.total == 0;
    }

    @Override
    public long sizeBytes() {
        return (long) (Integer.BYTES + Double.BYTES) * (positive.counts.length + negative.counts.length);
    }

    public void readBinary(BinaryInput input) {
        expect(LOGARITHMIC, input);
        Scale given = new Scale(input.littleEndianDouble(), input.littleEndianDouble());
        if (!(given.base() > 1 && Double.isFinite(given.base()) && Double.isFinite(given.offset()))) {
            throw ValueCodec.damaged("has the base %s and the offset %s".formatted(given.base(), given.offset()));
        }
        use(given);
        expect(POSITIVE, input);
        readBins(positive, input);
        expect(NEGATIVE, input);
        readBins(negative, input);
        expect(ZEROS, input);
        zeros = readCount(input);
    }

    private static void expect(int mark, BinaryInput input) {
        if (input.unsignedByte() != mark) {
            throw ValueCodec.damaged("is not a DDSketch");
        }
    }

    /** Dense bins have the first key and one step. Sparse ones each have their step from the key before. */
    private static void readBins(Bins bins, BinaryInput input) {
        boolean isDense = input.unsignedByte() == DENSE;
        int count = input.require(input.varint());
        long key = isDense ? input.zigzag() : 0;
        long step = isDense ? input.zigzag() : 0;
        for (int i = 0; i < count; i++) {
            key += isDense ? (i == 0 ? 0 : step) : input.zigzag();
            if (key != (int) key) {
                throw ValueCodec.damaged("has a key beyond 32 bits");
            }
            bins.add((int) key, readCount(input));
        }
    }

    private static double readCount(BinaryInput input) {
        double count = input.littleEndianDouble();
        if (!(count >= 0 && Double.isFinite(count))) {
            throw ValueCodec.damaged("has the count " + count);
        }
        return count;
    }

    public void writeBinary(BinaryOutput output) {
        output.write(LOGARITHMIC);
        output.littleEndianDouble(scale.base());
        output.littleEndianDouble(scale.offset());
        output.write(POSITIVE);
        writeBins(positive, output);
        output.write(NEGATIVE);
        writeBins(negative, output);
        output.write(ZEROS);
        output.littleEndianDouble(zeros);
    }

    /** ClickHouse takes the shorter form, and reckons two bytes for a step. */
    private static void writeBins(Bins bins, BinaryOutput output) {
        long[] keys = bins.keys();
        long first = keys.length == 0 ? Integer.MAX_VALUE : keys[0];
        long span = keys.length == 0 ? 0 : keys[keys.length - 1] - first + 1;
        if ((span - keys.length) * Double.BYTES <= 2L * keys.length) {
            output.write(DENSE);
            output.varint(span);
            output.zigzag(first);
            output.zigzag(1);
            LongStream.range(first, first + span).forEach(key -> output.littleEndianDouble(bins.count(key)));
            return;
        }
        output.write(SPARSE);
        output.varint(keys.length);
        for (int i = 0; i < keys.length; i++) {
            output.zigzag(keys[i] - (i == 0 ? 0 : keys[i - 1]));
            output.littleEndianDouble(bins.count(keys[i]));
        }
    }
}
