package dev.penstock.internal.sql.aggregate.sketch.distribution;

import dev.penstock.internal.base.hash.NumberHashing;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sketch of {@code quantileTiming}, for milliseconds up to 30,000. It is a list of the values while those are few. Then
 * it becomes a histogram, which is exact below 1,024 and has steps of 16 above.
 */
public final class TimingSketch implements Sketch {
    private static final int LONGEST = 30_000;
    private static final int EXACT_BELOW = 1024;
    private static final int STEP = 16;
    /** The last holds the longest value alone. */
    private static final int BUCKETS = EXACT_BELOW + (LONGEST - EXACT_BELOW) / STEP + 1;

    private static final int MOST_LISTED = 5672;
    private static final int MOST_LISTED_WITH_WEIGHTS = 31;
    private static final int LIST = 0;
    private static final int HISTOGRAM = 1;

    /** The first of ClickHouse's bytes names one of these forms. */
    private static final int SHORT_LIST_FORM = 1;

    private static final int LONG_LIST_FORM = 2;
    private static final int HISTOGRAM_FORM = 3;

    private short[] listed = new short[4];
    private long @Nullable [] histogram;
    private long total;

    /** The value is not negative. */
    public void add(long value) {
        if (histogram != null || total >= MOST_LISTED) {
            count(value, 1);
            return;
        }
        if (total == listed.length) {
            listed = Arrays.copyOf(listed, 2 * listed.length);
        }
        listed[(int) total++] = (short) Math.min(value, LONGEST);
    }

    /** As {@code quantileTimingWeighted} adds a value, which gives the list up much sooner. */
    public void addWeighted(long value, long weight) {
        if (weight >= 0 && weight < MOST_LISTED_WITH_WEIGHTS && total + weight <= MOST_LISTED_WITH_WEIGHTS) {
            addRepeated(value, weight);
        } else {
            count(value, weight);
        }
    }

    /** The same as adding the value so many times. */
    public void addRepeated(long value, long times) {
        if (histogram != null || times < 0 || times > MOST_LISTED - total) {
            count(value, times);
            return;
        }
        for (long i = 0; i < times; i++) {
            add(value);
        }
    }

    private void count(long value, long weight) {
        histogram()[bucket(value)] += weight;
        total += weight;
    }

    private static int bucket(long value) {
        return (int) (value < EXACT_BELOW ? value : EXACT_BELOW + (Math.min(value, LONGEST) - EXACT_BELOW) / STEP);
    }

    /** ClickHouse moves each step's value a little, so that not all results are multiples of the step. */
    private static long value(int bucket) {
        if (bucket < EXACT_BELOW || bucket == BUCKETS - 1) {
            return bucket < EXACT_BELOW ? bucket : LONGEST;
        }
        long step = (long) bucket - EXACT_BELOW;
        return EXACT_BELOW + step * STEP + NumberHashing.mix32(step) % STEP - STEP / 2;
    }

    /** Gives up the list, if that has not happened yet. */
    private long[] histogram() {
        if (histogram == null) {
            histogram = new long[BUCKETS];
            for (int i = 0; i < total; i++) {
                histogram[bucket(listed[i])]++;
            }
            listed = new short[0];
        }
        return histogram;
    }

    /** The sketch must not be empty. */
    public double[] quantiles(double[] levels) {
        if (histogram != null) {
            return Arrays.stream(levels)
                    .map(level -> valueAt(Math.ceil(total * level)))
                    .toArray();
        }
        short[] sorted = Arrays.copyOf(listed, (int) total);
        Arrays.sort(sorted);
        return Arrays.stream(levels)
                .map(level -> sorted[Math.min((int) (level * sorted.length), sorted.length - 1)])
                .toArray();
    }

    private double valueAt(double position) {
        long[] counts = histogram();
        long reached = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            reached += counts[bucket];
            if (counts[bucket] != 0 && reached >= position) {
                return (double) value(bucket);
            }
        }
        return LONGEST;
    }

    @Override
    public void merge(SketchStateReader state) {
        load(state);
        // Unlike adding a value, a merge gives up a list that is just full.
        if (total == MOST_LISTED) {
            histogram();
        }
    }

    @Override
    public void load(SketchStateReader state) {
        boolean isList = state.readNumber() == LIST;
        long[] numbers = state.readSorted();
        if (isList) {
            for (long value : numbers) {
                add(value);
            }
            return;
        }
        long[] counts = histogram();
        long[] weights = state.readNumbers();
        for (int i = 0; i < numbers.length; i++) {
            counts[(int) numbers[i]] += weights[i];
            total += weights[i];
        }
    }

    @Override
    public void write(SketchStateWriter state) {
        long[] counts = histogram;
        if (counts == null) {
            Arrays.sort(listed, 0, (int) total);
            long[] values = new long[(int) total];
            Arrays.setAll(values, i -> listed[i]);
            state.writeNumber(LIST);
            state.writeSorted(values, values.length);
            return;
        }
        long[] buckets = new long[BUCKETS];
        long[] weights = new long[BUCKETS];
        int used = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            if (counts[bucket] != 0) {
                buckets[used] = bucket;
                weights[used++] = counts[bucket];
            }
        }
        state.writeNumber(HISTOGRAM);
        state.writeSorted(buckets, used);
        state.writeNumbers(weights, used);
    }

    @Override
    public boolean isEmpty() {
        return total == 0;
    }

    @Override
    public long sizeBytes() {
        return histogram == null ? (long) Short.BYTES * listed.length : (long) Long.BYTES * BUCKETS;
    }

    /**
     * ClickHouse's histogram has the total, and then every bucket, or for a small total the buckets in use. The last bucket
     * is left out, since the total tells its count.
     */
    public void readBinary(BinaryInput input) {
        int form = input.unsignedByte();
        if (form == SHORT_LIST_FORM || form == LONG_LIST_FORM) {
            for (int left = input.require(input.littleEndian(form == SHORT_LIST_FORM ? Short.BYTES : Long.BYTES));
                    left > 0;
                    left--) {
                add(input.littleEndian(Short.BYTES));
            }
            return;
        }
        if (form != HISTOGRAM_FORM) {
            throw ValueCodec.damaged("has the unknown form " + form);
        }
        long[] counts = histogram();
        total = input.littleEndianLong();
        if (isDense()) {
            for (int bucket = 0; bucket < BUCKETS - 1; bucket++) {
                counts[bucket] = input.littleEndianLong();
            }
        } else {
            for (long bucket = input.littleEndian(Short.BYTES);
                    bucket != LONGEST;
                    bucket = input.littleEndian(Short.BYTES)) {
                counts[ValueCodec.atMost(bucket, BUCKETS - 2)] = input.littleEndianLong();
            }
        }
        long rest = total;
        for (long count : counts) {
            if (count < 0 || count > rest) {
                throw ValueCodec.damaged("has more values than its total");
            }
            rest -= count;
        }
        counts[BUCKETS - 1] = rest;
    }

    private boolean isDense() {
        return total > (BUCKETS - 1) / 2;
    }

    public void writeBinary(BinaryOutput output) {
        long[] counts = histogram;
        if (counts == null) {
            boolean isShort = total <= MOST_LISTED_WITH_WEIGHTS;
            output.write(isShort ? SHORT_LIST_FORM : LONG_LIST_FORM);
            output.littleEndian(total, isShort ? Short.BYTES : Long.BYTES);
            for (int i = 0; i < total; i++) {
                output.littleEndian(listed[i], Short.BYTES);
            }
            return;
        }
        output.write(HISTOGRAM_FORM);
        output.littleEndian(total, Long.BYTES);
        for (int bucket = 0; bucket < BUCKETS - 1; bucket++) {
            if (isDense() || counts[bucket] != 0) {
                output.littleEndian(bucket, isDense() ? 0 : Short.BYTES);
                output.littleEndian(counts[bucket], Long.BYTES);
            }
        }
        output.littleEndian(LONGEST, isDense() ? 0 : Short.BYTES);
    }
}
