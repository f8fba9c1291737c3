package dev.penstock.internal.base.column;

import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Dictionary-encodes a column that has few distinct values. Each value gets a code, in the order of first appearance.
 */
public final class DictionaryCodes {
    private static final long MIXER = 0x9E3779B97F4A7C15L;
    private static final int MAXIMUM_PROBES = 64;

    private final char[] codes;
    private final int slotBits;

    /** A hash table with open addressing. An entry is a code plus one, or 0 if it is free. */
    private final char[] slots;

    /** For each code, a number that stands for its value: the value itself, or a hash of a string. */
    private final long[] keys;

    private final int[] firstRows;
    private int count;

    private DictionaryCodes(int rowCount, int maximum) {
        codes = new char[rowCount];
        slotBits = Integer.SIZE + 1 - Integer.numberOfLeadingZeros(maximum);
        slots = new char[1 << slotBits];
        keys = new long[maximum];
        firstRows = new int[maximum];
    }

    /**
     * Encodes a column of integers or strings. The result is empty for any other column, and for one with more distinct
     * values than the maximum, which must be below 65,536.
     */
    public static Optional<DictionaryCodes> of(Column column, int maximum) {
        DictionaryCodes codes = new DictionaryCodes(column.size(), Math.min(maximum, column.size()));
        boolean fit = column instanceof LongColumn numbers
                ? codes.addAll(numbers)
                : column instanceof BytesColumn strings && codes.addAll(strings);
        return fit ? Optional.of(codes) : Optional.empty();
    }

    public int get(int row) {
        return codes[row];
    }

    /** For each code, the first row that has it. */
    public int[] firstRows() {
        return Arrays.copyOf(firstRows, count);
    }

    private boolean addAll(LongColumn numbers) {
        for (int row = 0; row < codes.length; row++) {
            if (!add(row, numbers.getLong(row), null)) {
                return false;
            }
        }
        return true;
    }

    private boolean addAll(BytesColumn strings) {
        for (int row = 0; row < codes.length; row++) {
            int length = strings.end(row) - strings.start(row);
            if (!add(row, key(strings.data(), strings.start(row), length), length < Long.BYTES ? null : strings)) {
                return false;
            }
        }
        return true;
    }

    /** A short string is its own key, with its length in the top byte. The hash of a longer one is negative. */
    private static long key(byte[] data, int from, int length) {
        if (length >= Long.BYTES) {
            long hash = length;
            for (int at = from; at < from + length - Long.BYTES; at += Long.BYTES) {
                hash = Long.rotateLeft((hash ^ LittleEndianWords.get(data, at)) * MIXER, Integer.SIZE);
            }
            return (hash ^ LittleEndianWords.get(data, from + length - Long.BYTES)) * MIXER | Long.MIN_VALUE;
        }
        long word = from <= data.length - Long.BYTES
                ? LittleEndianWords.get(data, from)
                : LittleEndianWords.get(Arrays.copyOfRange(data, from, from + Long.BYTES), 0);
        return (word & ((1L << (Byte.SIZE * length)) - 1)) | (long) length << (Long.SIZE - Byte.SIZE);
    }

    /** @param hashed the strings, if equal keys do not prove equal values */
    private boolean add(int row, long key, @Nullable BytesColumn hashed) {
        int slot = (int) ((key * MIXER) >>> (Long.SIZE - slotBits));
        for (int probe = 0; probe < MAXIMUM_PROBES; probe++) {
            int code = slots[slot] - 1;
            if (code < 0) {
                return addNew(row, key, slot);
            }
            if (keys[code] == key && (hashed == null || areEqual(hashed, row, firstRows[code]))) {
                codes[row] = (char) code;
                return true;
            }
            slot = (slot + 1) & (slots.length - 1);
        }
        return false;
    }

    private boolean addNew(int row, long key, int slot) {
        if (count == keys.length) {
            return false;
        }
        keys[count] = key;
        firstRows[count] = row;
        codes[row] = (char) count;
        slots[slot] = (char) ++count;
        return true;
    }

    private static boolean areEqual(BytesColumn strings, int row, int other) {
        byte[] data = strings.data();
        return Arrays.equals(
                data, strings.start(row), strings.end(row), data, strings.start(other), strings.end(other));
    }
}
