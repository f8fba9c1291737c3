package dev.penstock.internal.sql.aggregate.sketch.distinct;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.aggregate.sketch.HashedValueBytes;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The state of {@code groupBitmap}: a set of unsigned numbers, as one Roaring bitmap for each value of their high 32 bits.
 * A signed number is held as the bits of its type.
 */
public final class Bitmap implements Sketch {
    /** What a map's entry and an almost empty Roaring bitmap take. */
    private static final int BUCKET_BYTES = 160;

    /** The size is asked for often, and takes long to compute, so it is computed again only after so many changes. */
    private static final int CHANGES_BEFORE_SIZING = 256;

    /** How two sets become one. */
    public enum Operation {
        OR,
        AND,
        XOR,
        AND_NOT;

        private void apply(RoaringBitmap target, RoaringBitmap other) {
            switch (this) {
                case OR -> target.or(other);
                case AND -> target.and(other);
                case XOR -> target.xor(other);
                case AND_NOT -> target.andNot(other);
            }
        }
    }

    private final Operation merging;

    /** No bucket is empty. */
    private final NavigableMap<Integer, RoaringBitmap> buckets = new TreeMap<>(Integer::compareUnsigned);

    /** An intersection of no sets differs from an empty one. */
    private boolean hasRows;

    private long knownBytes;
    private long changes;

    public Bitmap() {
        this(Operation.OR);
    }

    /** @param merging what a merge does with the sets of two states */
    Bitmap(Operation merging) {
        this.merging = merging;
    }

    public static Bitmap of(Bytes state) {
        Bitmap bitmap = new Bitmap();
        SketchStateReader.load(state, bitmap);
        return bitmap;
    }

    public static Bitmap of(LongStream numbers) {
        Bitmap bitmap = new Bitmap();
        numbers.forEach(bitmap::add);
        return bitmap;
    }

    /** The bits that a number of the type has. */
    public static long mask(IntegerType type) {
        return HashedValueBytes.mask(type);
    }

    public void add(long number) {
        buckets.computeIfAbsent(high(number), unused -> new RoaringBitmap()).add((int) number);
        hasRows = true;
        changes++;
    }

    /** Returns whether the number was there. */
    public boolean remove(long number) {
        RoaringBitmap bucket = buckets.get(high(number));
        boolean isRemoved = bucket != null && bucket.checkedRemove((int) number);
        if (bucket != null && bucket.isEmpty()) {
            buckets.remove(high(number));
        }
        return isRemoved;
    }

    public boolean contains(long number) {
        RoaringBitmap bucket = buckets.get(high(number));
        return bucket != null && bucket.contains((int) number);
    }

    private static int high(long number) {
        return (int) (number >>> Integer.SIZE);
    }

    private static long number(int high, int low) {
        return (long) high << Integer.SIZE | Integer.toUnsignedLong(low);
    }

    public long cardinality() {
        long count = 0;
        for (RoaringBitmap lows : buckets.values()) {
            count += lows.getLongCardinality();
        }
        return count;
    }

    /** In rising order. */
    public LongStream numbers() {
        return buckets.entrySet().stream()
                .flatMapToLong(bucket -> bucket.getValue().stream().mapToLong(low -> number(bucket.getKey(), low)));
    }

    /** 0 for an empty set. */
    public long greatest() {
        return buckets.isEmpty()
                ? 0
                : number(buckets.lastKey(), buckets.lastEntry().getValue().last());
    }

    /** A new set. */
    public Bitmap combined(Operation operation, Bitmap other) {
        Bitmap result = new Bitmap();
        result.apply(Operation.OR, this);
        result.apply(operation, other);
        return result;
    }

    private void apply(Operation operation, Bitmap other) {
        if (operation == Operation.AND) {
            buckets.keySet().retainAll(other.buckets.keySet());
        }
        other.buckets.forEach((high, lows) -> apply(operation, high, lows));
        hasRows = true;
    }

    void apply(Operation operation, int high, RoaringBitmap lows) {
        RoaringBitmap bucket = buckets.computeIfAbsent(high, unused -> new RoaringBitmap());
        operation.apply(bucket, lows);
        if (bucket.isEmpty()) {
            buckets.remove(high);
        }
        hasRows = true;
        changes += lows.getLongSizeInBytes();
    }

    /** Takes one more set into the union, the intersection or the symmetric difference. */
    void merge(Bitmap other) {
        apply(hasRows ? merging : Operation.OR, other);
    }

    @Override
    public void merge(SketchStateReader state) {
        Bitmap other = new Bitmap();
        other.load(state);
        merge(other);
    }

    @Override
    public void load(SketchStateReader state) {
        for (long high : state.readSorted()) {
            RoaringBitmap lows = new RoaringBitmap();
            try {
                lows.deserialize(ByteBuffer.wrap(state.readBytes()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            buckets.put((int) high, lows);
        }
        hasRows = true;
        changes += CHANGES_BEFORE_SIZING;
    }

    @Override
    public void write(SketchStateWriter state) {
        long[] highs = new long[buckets.size()];
        int count = 0;
        for (int high : buckets.keySet()) {
            highs[count++] = Integer.toUnsignedLong(high);
        }
        state.writeSorted(highs, count);
        buckets.values().forEach(lows -> state.writeBytes(portable(lows)));
    }

    /** Roaring's own format, which all its implementations share. */
    static byte[] portable(RoaringBitmap bitmap) {
        bitmap.runOptimize();
        ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
        bitmap.serialize(bytes);
        return bytes.array();
    }

    NavigableMap<Integer, RoaringBitmap> buckets() {
        return buckets;
    }

    @Override
    public boolean isEmpty() {
        return !hasRows;
    }

    @Override
    public long sizeBytes() {
        if (changes >= Math.max(CHANGES_BEFORE_SIZING, knownBytes / CHANGES_BEFORE_SIZING)) {
            knownBytes = buckets.values().stream()
                    .mapToLong(lows -> BUCKET_BYTES + lows.getLongSizeInBytes())
                    .sum();
            changes = 0;
        }
        return Math.max(knownBytes + Short.BYTES * changes, (long) BUCKET_BYTES * buckets.size());
    }
}
