package dev.penstock.internal.sql.aggregate.sketch.distinct;

import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.sql.aggregate.sketch.SketchRadixSort;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The sketch of {@code uniqCombined} and {@code uniqHLL12}. It is a set of keys while those are few. Then it becomes
 * HyperLogLog's registers: the low bits of a hash choose one, which keeps the greatest rank of the remaining bits. A rank
 * is the count of trailing zeros, plus one.
 */
public final class HyperLogLog implements DistinctSketch {
    private static final int FIRST_SLOTS = 4;
    private static final long[] NO_SLOTS = {};
    private static final long SLOT_MIXER = 0x9E3779B97F4A7C15L;
    private static final int KEYS = 0;
    private static final int REGISTERS = 1;

    /**
     * The parameters of a sketch.
     *
     * @param precision the logarithm of the number of registers
     * @param mostKeys the size of the largest set
     * @param leavesFullSet whether a full set is given up even for a key that it has
     */
    public record Shape(int precision, int hashBits, int mostKeys, boolean leavesFullSet, LongUnaryOperator hash) {
        /** The keys are hashes already. */
        public static Shape ofUniqCombined(int precision, int hashBits) {
            return new Shape(precision, hashBits, 1 << (precision - (hashBits == Long.SIZE ? 5 : 4)), true, key -> key);
        }

        public static Shape ofUniqHll12(LongUnaryOperator hash) {
            return new Shape(12, Integer.SIZE, 16, false, hash);
        }
    }

    private final Shape shape;
    /** Open addressing, at most half full. A free slot is 0, so that key is kept apart. */
    private long[] slots = new long[FIRST_SLOTS];

    private boolean hasZero;
    private int keyCount;
    private byte @Nullable [] registers;

    public HyperLogLog(Shape shape) {
        this.shape = shape;
    }

    @Override
    public void add(long[] keys, int from, int to) {
        int at = from;
        while (at < to && registers == null && addToSet(keys[at])) {
            at++;
        }
        if (at < to) {
            rank(registers(), keys, at, to);
        }
    }

    /** False if the set must give way to registers. */
    private boolean addToSet(long key) {
        int slot = slotOf(key);
        boolean isKnown = key == 0 ? hasZero : slots[slot] == key;
        if (keyCount == shape.mostKeys()) {
            return isKnown && !shape.leavesFullSet();
        }
        if (!isKnown) {
            hasZero |= key == 0;
            slots[slot] = key;
            if (++keyCount > slots.length / 2) {
                grow();
            }
        }
        return true;
    }

    /** Where the key is, or the free slot where it belongs. The mixer varies with the size, so that orders differ too. */
    private int slotOf(long key) {
        int mask = slots.length - 1;
        int slot = (int) ((key * (SLOT_MIXER * mask)) >>> Long.numberOfLeadingZeros(mask));
        while (slots[slot] != key && slots[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (long key : old) {
            if (key != 0) {
                slots[slotOf(key)] = key;
            }
        }
    }

    long[] keys() {
        long[] keys = new long[keyCount];
        int count = 0;
        for (long key : slots) {
            if (key != 0) {
                keys[count++] = key;
            }
        }
        return keys;
    }

    boolean hasRegisters() {
        return registers != null;
    }

    /** Gives up the set, if that has not happened yet. */
    byte[] registers() {
        if (registers == null) {
            registers = new byte[1 << shape.precision()];
            rank(registers, keys(), 0, keyCount);
            slots = NO_SLOTS;
        }
        return registers;
    }

    private void rank(byte[] ranks, long[] keys, int from, int to) {
        int precision = shape.precision();
        long beyondHash = 1L << (shape.hashBits() - precision);
        for (int i = from; i < to; i++) {
            long hash = shape.hash().applyAsLong(keys[i]);
            int register = (int) hash & (ranks.length - 1);
            int rank = Long.numberOfTrailingZeros(hash >>> precision | beyondHash) + 1;
            ranks[register] = (byte) Math.max(ranks[register], rank);
        }
    }

    @Override
    public long estimate() {
        return registers == null ? keyCount : HyperLogLogEstimate.of(registers);
    }

    @Override
    public void merge(SketchStateReader state) {
        if (state.readNumber() == KEYS) {
            long[] keys = state.readSorted();
            add(keys, 0, keys.length);
            return;
        }
        byte[] ranks = registers();
        byte[] others = state.data();
        int from = state.skip(ranks.length);
        for (int at = 0; at < ranks.length; at += Long.BYTES) {
            LittleEndianWords.set(
                    ranks,
                    at,
                    greaterBytes(LittleEndianWords.get(ranks, at), LittleEndianWords.get(others, from + at)));
        }
    }

    /** The greater of each of eight pairs of bytes, which are all below 128. */
    private static long greaterBytes(long left, long right) {
        long highBits = 0x8080808080808080L;
        long leftWins = ((left | highBits) - right) & highBits;
        long mask = leftWins - (leftWins >>> 7);
        return (left & mask) | (right & ~mask);
    }

    @Override
    public void write(SketchStateWriter state) {
        if (registers == null) {
            long[] keys = keys();
            SketchRadixSort.sort(keys, 0, keys.length);
            state.writeNumber(KEYS);
            state.writeSorted(keys, keyCount);
        } else {
            state.writeNumber(REGISTERS);
            state.writeDigits(registers);
        }
    }

    @Override
    public boolean isEmpty() {
        return keyCount == 0 && registers == null;
    }

    @Override
    public long sizeBytes() {
        return registers == null ? (long) Long.BYTES * slots.length : registers.length;
    }
}
