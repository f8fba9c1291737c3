package dev.penstock.internal.sql.aggregate.sketch.distinct;

import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import dev.penstock.internal.sql.aggregate.sketch.Crc32c;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.util.Arrays;

/**
 * The sketch of {@code uniq}: the set of those 32-bit hashes whose lowest bits are zero. Whenever the set outgrows 65,536
 * hashes, one more bit must be zero, which halves it. The state does not depend on the order of the rows.
 */
public final class UniqSketch implements DistinctSketch {
    private static final int MOST_HASHES = 1 << 16;
    private static final int FIRST_SLOTS = 8;
    /** The bits above these choose a hash's slot, since the low ones may all be zero. */
    private static final int THINNED_BITS = 15;

    private static final long ALL_HASHES = 1L << Integer.SIZE;

    /** Open addressing, at most half full. A free slot is 0, so that hash is kept apart. */
    private int[] slots = new int[FIRST_SLOTS];

    private boolean hasZero;
    private int size;
    private int zeroBits;

    @Override
    public void add(long[] hashes, int from, int to) {
        // Whether a hash is kept is a coin toss, so those that are come to the front, without a branch to mispredict.
        int end = from;
        long lowBits = (1L << zeroBits) - 1;
        for (int i = from; i < to; i++) {
            long hash = hashes[i];
            hashes[end] = hash;
            end += (int) (((hash & lowBits) - 1) >>> (Long.SIZE - 1));
        }
        for (int i = from; i < end; i++) {
            int hash = (int) hashes[i];
            if (isKept(hash) && insert(hash) && size > slots.length / 2) {
                makeRoom();
            }
        }
    }

    private boolean isKept(int hash) {
        return (hash & ((1 << zeroBits) - 1)) == 0;
    }

    private boolean insert(int hash) {
        if (hash == 0) {
            size += hasZero ? 0 : 1;
            hasZero = true;
            return true;
        }
        int[] table = slots;
        int mask = table.length - 1;
        for (int slot = hash >>> THINNED_BITS & mask; table[slot] != hash; slot = (slot + 1) & mask) {
            if (table[slot] == 0) {
                table[slot] = hash;
                size++;
                return true;
            }
        }
        return false;
    }

    private void makeRoom() {
        if (size <= MOST_HASHES) {
            rebuild(Math.min(2 * MOST_HASHES, 4 * slots.length));
        }
        while (size > MOST_HASHES) {
            zeroBits++;
            rebuild(slots.length);
        }
    }

    private void rebuild(int slotCount) {
        int[] hashes = slots;
        int count = 0;
        for (int hash : hashes) {
            hashes[count] = hash;
            count += isNotZero(hash) & ~isNotZero(hash & ((1 << zeroBits) - 1));
        }
        slots = new int[slotCount];
        size = hasZero ? 1 : 0;
        for (int i = 0; i < count; i++) {
            insert(hashes[i]);
        }
    }

    /** 1 or 0, without a branch. */
    private static int isNotZero(int number) {
        return (number | -number) >>> (Integer.SIZE - 1);
    }

    @Override
    public long estimate() {
        if (zeroBits == 0) {
            return size;
        }
        // ClickHouse fills the low bits with noise, so that the result does not look like a multiple of a power of two.
        long seen = ((long) size << zeroBits) + (Crc32c.of(size) & ((1 << zeroBits) - 1));
        // Different values with the same hash were seen as one.
        return Math.round(ALL_HASHES * (Math.log(ALL_HASHES) - Math.log((double) Math.max(1, ALL_HASHES - seen))));
    }

    @Override
    public void merge(SketchStateReader state) {
        int otherZeroBits = (int) state.readNumber();
        long[] hashes = state.readNumbers();
        // The hashes come in the order of their slots, and would pile up at the start of a smaller table.
        int slotCount = Math.min(2 * MOST_HASHES, 4 * Integer.highestOneBit(hashes.length));
        if (otherZeroBits > zeroBits || slotCount > slots.length) {
            zeroBits = Math.max(zeroBits, otherZeroBits);
            rebuild(Math.max(slots.length, slotCount));
        }
        add(hashes, 0, hashes.length);
    }

    @Override
    public void write(SketchStateWriter state) {
        long[] hashes = new long[size + 1];
        int count = hasZero ? 1 : 0;
        for (int hash : slots) {
            hashes[count] = Integer.toUnsignedLong(hash);
            count += isNotZero(hash);
        }
        state.writeNumber(zeroBits);
        state.writeNumbers(hashes, size);
    }

    @Override
    public boolean isEmpty() {
        return size == 0;
    }

    @Override
    public long sizeBytes() {
        return (long) Integer.BYTES * slots.length;
    }

    /** ClickHouse's bytes are the number of zero bits, and then the hashes. */
    public void readBinary(BinaryInput input) {
        zeroBits = ValueCodec.atMost(input.unsignedByte(), THINNED_BITS + 1);
        int count = ValueCodec.atMost(input.varint(), MOST_HASHES);
        input.require((long) count * Integer.BYTES);
        long[] hashes = new long[count];
        Arrays.setAll(hashes, i -> input.littleEndian(Integer.BYTES));
        rebuild(Math.min(2 * MOST_HASHES, Math.max(FIRST_SLOTS, 4 * Integer.highestOneBit(count))));
        add(hashes, 0, count);
    }

    /** The hashes are in the order of their slots in ClickHouse's table, which has 16 or more and is at most half full. */
    public void writeBinary(BinaryOutput output) {
        int mask = Math.max(2 * FIRST_SLOTS, 2 * Integer.highestOneBit(Math.max(1, 2 * size - 1))) - 1;
        output.write(zeroBits);
        output.varint(size);
        if (hasZero) {
            output.littleEndian(0, Integer.BYTES);
        }
        Arrays.stream(slots)
                .filter(hash -> hash != 0)
                .mapToLong(hash -> (long) (hash >>> THINNED_BITS & mask) << Integer.SIZE | Integer.toUnsignedLong(hash))
                .sorted()
                .forEach(placed -> output.littleEndian(placed, Integer.BYTES));
    }
}
