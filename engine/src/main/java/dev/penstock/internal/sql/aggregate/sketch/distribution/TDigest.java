package dev.penstock.internal.sql.aggregate.sketch.distribution;

import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchRadixSort;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.util.Arrays;

/**
 * The sketch of {@code quantileTDigest}: centroids, each a mean and a weight in Float32. Neighbours are joined as long as
 * their weight stays within a limit, which is 1% of the total at the median and falls towards both ends.
 */
public final class TDigest implements Sketch {
    private static final float EPSILON = 0.01f;
    private static final int MOST_CENTROIDS = 2048;
    private static final int MOST_UNJOINED = 2048;

    /** Each has the mean in its high half, in a form that sorts as a signed integer, and the weight in its low half. */
    private long[] centroids = new long[4];

    private int size;
    private int unjoined;
    private double total;

    public void add(float value, float weight) {
        if (weight == 0 || Float.isNaN(value)) {
            return;
        }
        append(value, weight);
        if (++unjoined > MOST_UNJOINED) {
            compress();
        }
    }

    private void append(float mean, float weight) {
        if (size == centroids.length) {
            centroids = Arrays.copyOf(centroids, 2 * size);
        }
        set(size++, mean, weight);
        total += weight;
    }

    private void set(int index, float mean, float weight) {
        centroids[index] = (long) sortable(Float.floatToRawIntBits(mean)) << Integer.SIZE
                | Integer.toUnsignedLong(Float.floatToRawIntBits(weight));
    }

    /** It is its own inverse. */
    private static int sortable(int floatBits) {
        return floatBits ^ (floatBits >> (Integer.SIZE - 1) & Integer.MAX_VALUE);
    }

    private float mean(int index) {
        return Float.intBitsToFloat(sortable((int) (centroids[index] >> Integer.SIZE)));
    }

    private float weight(int index) {
        return Float.intBitsToFloat((int) centroids[index]);
    }

    private void compress() {
        if (unjoined > 0) {
            SketchRadixSort.byHighHalf(centroids, size);
            join(0);
            unjoined = 0;
        }
        if (size > MOST_CENTROIDS) {
            join((size + MOST_CENTROIDS - 1) / MOST_CENTROIDS);
        }
    }

    /** Joins neighbours: so many at a time whatever their weights, or with a batch size of 0 as the limit allows. */
    private void join(int batchSize) {
        int kept = 0;
        double before = 0;
        double mean = mean(0);
        double weight = weight(0);
        for (int next = 1; next < size; next++) {
            double nextMean = mean(next);
            double nextWeight = weight(next);
            boolean joins = (batchSize == 0 ? fits(before, weight, nextWeight) : next % batchSize != 0)
                    && (mean == nextMean || (Double.isFinite(mean) && Double.isFinite(nextMean)));
            if (joins) {
                weight += nextWeight;
                if (mean != nextMean) {
                    mean += nextWeight * (nextMean - mean) / weight;
                }
            } else {
                set(kept++, (float) mean, (float) weight);
                before += (float) weight;
                mean = nextMean;
                weight = nextWeight;
            }
        }
        set(kept++, (float) mean, (float) weight);
        total = before + weight;
        size = kept;
    }

    private boolean fits(double before, double weight, double nextWeight) {
        double level = (before + weight * 0.5) / total;
        double nextLevel = (before + weight + nextWeight * 0.5) / total;
        return weight + nextWeight <= total * EPSILON * 4 * Math.min(level * (1 - level), nextLevel * (1 - nextLevel));
    }

    /** The sketch must not be empty. */
    public double[] quantiles(double[] levels) {
        compress();
        return Arrays.stream(levels).map(level -> valueAt(level * total)).toArray();
    }

    /** Interpolates between the middles of two centroids. One that is a single value covers its whole weight. */
    private float valueAt(double position) {
        float before = 0;
        double previousMiddle = 0;
        for (int i = 0; i < size && size > 1; i++) {
            double middle = before + weight(i) * 0.5;
            if (middle >= position) {
                int previous = Math.max(0, i - 1);
                double left = previousMiddle + (weight(previous) == 1 ? 0.5 : 0);
                double right = middle - (weight(i) == 1 ? 0.5 : 0);
                if (position <= left || position >= right) {
                    return mean(position <= left ? previous : i);
                }
                double share = ((float) position - (float) left) / ((float) right - (float) left);
                return (float) ((1 - share) * mean(previous) + share * mean(i));
            }
            before += weight(i);
            previousMiddle = middle;
        }
        return mean(size - 1);
    }

    @Override
    public void merge(SketchStateReader state) {
        long[] means = state.readNumbers();
        long[] weights = state.readNumbers();
        for (int i = 0; i < means.length; i++) {
            add(Float.intBitsToFloat((int) means[i]), Float.intBitsToFloat((int) weights[i]));
        }
    }

    @Override
    public void load(SketchStateReader state) {
        merge(state);
        // They were compressed when they were written, and a second pass would join more.
        unjoined = 0;
    }

    @Override
    public void write(SketchStateWriter state) {
        compress();
        long[] bits = new long[size];
        Arrays.setAll(bits, i -> Float.floatToRawIntBits(mean(i)));
        state.writeNumbers(bits, size);
        Arrays.setAll(bits, i -> Float.floatToRawIntBits(weight(i)));
        state.writeNumbers(bits, size);
    }

    @Override
    public boolean isEmpty() {
        return size == 0;
    }

    @Override
    public long sizeBytes() {
        return (long) Long.BYTES * centroids.length;
    }

    /** ClickHouse's bytes are the centroids, each a mean and a weight. */
    public void readBinary(BinaryInput input) {
        for (int left = input.require(input.varint()); left > 0; left--) {
            float mean = Float.intBitsToFloat(input.littleEndianInt());
            float weight = Float.intBitsToFloat(input.littleEndianInt());
            if (!(weight > 0 && Float.isFinite(weight))) {
                throw ValueCodec.damaged("has a centroid of weight " + weight);
            }
            if (!Float.isNaN(mean)) {
                // Sorted centroids were compressed when they were written, and a second pass would join more.
                unjoined += size > 0 && mean < mean(size - 1) ? 1 : 0;
                append(mean, weight);
            }
        }
    }

    public void writeBinary(BinaryOutput output) {
        output.varint(size);
        for (int i = 0; i < size; i++) {
            output.littleEndian(Float.floatToRawIntBits(mean(i)), Float.BYTES);
            output.littleEndian(Float.floatToRawIntBits(weight(i)), Float.BYTES);
        }
    }
}
