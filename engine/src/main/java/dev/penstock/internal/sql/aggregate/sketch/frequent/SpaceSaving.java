package dev.penstock.internal.sql.aggregate.sketch.frequent;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.hash.CityHash;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.sql.aggregate.sketch.Crc32c;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * The sketch of {@code topK}: Filtered Space-Saving. It counts values until it has twice its capacity, and then drops the
 * rarest. The counts that it drops are added up by hash, and a value that comes later starts from its hash's sum, which
 * is also its possible error. A value is a Long, or the Bytes of a string.
 */
public final class SpaceSaving implements Sketch {
    private static final int FEWEST_BEFORE_DROPPING = 64;
    private static final int SUMS_PER_COUNTER = 6;
    private static final long GREATEST_SUM = 0xFFFFFFFFL;
    private static final int COUNTER_BYTES = 120;

    /** The value with the greatest certain count is first. */
    private static final Comparator<Counter> ORDER = (left, right) -> {
        int byCertain = Long.compareUnsigned(right.count - right.error, left.count - left.error);
        return byCertain != 0 ? byCertain : Long.compareUnsigned(right.count, left.count);
    };

    /** The true count is at most {@code count}, and at least that less {@code error}. */
    public record Estimate(Object value, long count, long error) {}

    private static final class Counter {
        final Object value;
        long count;
        long error;

        Counter(Object value, long count, long error) {
            this.value = value;
            this.count = count;
            this.error = error;
        }
    }

    private final int capacity;
    private final long hashedBits;
    private final List<Counter> counters = new ArrayList<>();
    private final Map<Object, Counter> byValue = new HashMap<>();
    /** Empty until a count is dropped. */
    private long[] dropped = {};

    private long textBytes;

    /** @param hashedBits a mask of the bits that a number's type has */
    public SpaceSaving(int capacity, long hashedBits) {
        this.capacity = capacity;
        this.hashedBits = hashedBits;
    }

    public void add(Object value, long weight) {
        Counter known = byValue.get(value);
        if (known != null) {
            known.count += weight;
            return;
        }
        long error = dropped.length == 0 ? 0 : dropped[slot(value)];
        append(new Counter(value, error + weight, error));
        dropRarest();
    }

    private void append(Counter counter) {
        counters.add(counter);
        byValue.put(counter.value, counter);
        textBytes += length(counter.value);
    }

    private static int length(Object value) {
        return value instanceof Bytes text ? text.length() : 0;
    }

    private int slot(Object value) {
        int hash;
        if (value instanceof Bytes text) {
            hash = text.length() >= Long.BYTES
                    ? Crc32c.of(text.array())
                    : text.length() == 0 ? 0 : (int) CityHash.of(text.array(), 0, text.length());
        } else {
            hash = Crc32c.of((Long) value & hashedBits);
        }
        return hash & (dropped.length - 1);
    }

    private void dropRarest() {
        if (counters.size() >= Math.max(FEWEST_BEFORE_DROPPING, 2 * capacity)) {
            keepCapacity();
        }
    }

    private int slotCount() {
        return 2 * Integer.highestOneBit(SUMS_PER_COUNTER * capacity);
    }

    private void keepCapacity() {
        if (dropped.length == 0) {
            dropped = new long[slotCount()];
        }
        FloydRivestSelection.select(counters, capacity, ORDER);
        List<Counter> rarest = counters.subList(capacity, counters.size());
        for (Counter counter : rarest) {
            addDropped(slot(counter.value), counter.count - counter.error);
            byValue.remove(counter.value);
            textBytes -= length(counter.value);
        }
        rarest.clear();
    }

    private void addDropped(int slot, long count) {
        long sum = dropped[slot] + count;
        dropped[slot] = Long.compareUnsigned(sum, GREATEST_SUM) < 0 ? sum : GREATEST_SUM;
    }

    /** The most frequent values, in falling order. */
    public List<Estimate> top(int count) {
        List<Counter> all = new ArrayList<>(counters);
        int taken = Math.min(count, all.size());
        if (taken > 0) {
            FloydRivestSelection.select(all, taken - 1, ORDER);
        }
        return all.subList(0, taken).stream()
                .sorted(ORDER)
                .map(counter -> new Estimate(counter.value, counter.count, counter.error))
                .toList();
    }

    /** A value that one side lacks may have been dropped there, so it gets that side's greatest dropped sum as an error. */
    @Override
    public void merge(SketchStateReader state) {
        List<Object> values = readValues(state);
        long[] counts = state.readNumbers();
        long[] errors = state.readNumbers();
        long[] otherDropped = state.readNumbers();
        long ownError = Arrays.stream(dropped).max().orElse(0);
        long otherError = Arrays.stream(otherDropped).max().orElse(0);
        for (Counter counter : counters) {
            counter.count += otherError;
            counter.error += otherError;
        }
        for (int i = 0; i < counts.length; i++) {
            Counter known = byValue.get(values.get(i));
            if (known == null) {
                append(new Counter(values.get(i), counts[i] + ownError, errors[i] + ownError));
            } else {
                known.count += counts[i] - otherError;
                known.error += errors[i] - otherError;
            }
        }
        dropped = dropped.length == 0 ? new long[otherDropped.length] : dropped;
        for (int slot = 0; slot < otherDropped.length; slot++) {
            addDropped(slot, otherDropped[slot]);
        }
        dropRarest();
    }

    private static List<Object> readValues(SketchStateReader state) {
        boolean areTexts = state.readNumber() == 1;
        long[] numbers = state.readNumbers();
        long[] characters = areTexts ? state.readNumbers() : new long[0];
        List<Object> values = new ArrayList<>();
        int at = 0;
        for (long number : numbers) {
            if (areTexts) {
                byte[] text = new byte[(int) number];
                for (int i = 0; i < text.length; i++) {
                    text[i] = (byte) characters[at++];
                }
                values.add(new Bytes(text));
            } else {
                values.add(number);
            }
        }
        return values;
    }

    /** Numbers are written as they are, and strings as their lengths and then all their bytes. */
    @Override
    public void write(SketchStateWriter state) {
        boolean areTexts = counters.get(0).value instanceof Bytes;
        state.writeNumber(areTexts ? 1 : 0);
        write(state, counter -> areTexts ? length(counter.value) : (Long) counter.value);
        if (areTexts) {
            long[] characters = new long[Math.toIntExact(textBytes)];
            int at = 0;
            for (Counter counter : counters) {
                for (byte character : ((Bytes) counter.value).array()) {
                    characters[at++] = Byte.toUnsignedLong(character);
                }
            }
            state.writeNumbers(characters, at);
        }
        write(state, counter -> counter.count);
        write(state, counter -> counter.error);
        state.writeNumbers(dropped, dropped.length);
    }

    private void write(SketchStateWriter state, ToLongFunction<Counter> field) {
        state.writeNumbers(counters.stream().mapToLong(field).toArray(), counters.size());
    }

    @Override
    public boolean isEmpty() {
        return counters.isEmpty();
    }

    @Override
    public long sizeBytes() {
        return (long) COUNTER_BYTES * counters.size() + textBytes + (long) Long.BYTES * dropped.length;
    }

    /** ClickHouse's bytes are the counters, and then the dropped sums. */
    public void readBinary(BinaryInput input, ValueCodec values) {
        for (int left = input.require(input.varint()); left > 0; left--) {
            Counter counter = new Counter(values.read(input), input.varint(), input.varint());
            if (byValue.containsKey(counter.value)) {
                throw ValueCodec.damaged("counts a value twice");
            }
            append(counter);
        }
        long[] sums = new long[input.require(input.varint())];
        Arrays.setAll(sums, slot -> input.varint());
        if (Arrays.stream(sums).anyMatch(sum -> sum != 0)) {
            if (sums.length != slotCount()) {
                throw ValueCodec.damaged("was made with other parameters");
            }
            dropped = sums;
        }
    }

    public void writeBinary(BinaryOutput output, ValueCodec values) {
        if (counters.size() > capacity) {
            keepCapacity();
        }
        output.varint(counters.size());
        for (Counter counter : counters) {
            values.write(counter.value, output);
            output.varint(counter.count);
            output.varint(counter.error);
        }
        output.varint(slotCount());
        for (int slot = 0; slot < slotCount(); slot++) {
            output.varint(dropped.length == 0 ? 0 : dropped[slot]);
        }
    }
}
