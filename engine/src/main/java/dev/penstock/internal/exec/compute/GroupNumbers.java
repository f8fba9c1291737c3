package dev.penstock.internal.exec.compute;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives each different key a number. A key of any type is read as a sequence of 64-bit words, and is looked up a word at
 * a time, as in a trie: a hash table leads from the number of a prefix and the next word to the number of the longer
 * prefix. So keys are equal only if all their bits are. The key without columns has the number 0.
 */
final class GroupNumbers {
    /** The result for a key that is not known, while no new ones are taken. */
    static final int UNKNOWN = -1;

    /** One column of a key. If it has a dictionary, its values are rows of that. */
    record Key(Column values, @Nullable Column dictionary) {}

    private static final long MIXER = 0x9E3779B97F4A7C15L;
    /** A word of a string has seven of its bytes, and in the eighth how many are left. */
    private static final int BYTES_PER_WORD = 7;

    /** Two entries for each slot: the word, and then the prefix's number above the slot's own, which is never 0. */
    private long[] slots = new long[2 * 16];

    private int count;
    private boolean takesNewKeys;

    /** The number of each row's key. */
    int[] of(List<Key> keys, int rowCount, boolean mayGrow) {
        takesNewKeys = mayGrow;
        int[] numbers = new int[rowCount];
        int first = 0;
        int prefix = 0;
        // Parts are sorted, so the leading columns often have one value in all rows.
        for (; first < keys.size() && hasOneValue(keys.get(first)); first++) {
            Key key = keys.get(first);
            prefix = value(prefix, Objects.requireNonNullElse(key.dictionary(), key.values()), 0);
        }
        Arrays.fill(numbers, prefix);
        keys.subList(first, keys.size()).forEach(key -> follow(key, numbers));
        return numbers;
    }

    /** Every number is less than this. */
    int limit() {
        return count + 1;
    }

    long sizeBytes() {
        return (long) Long.BYTES * slots.length;
    }

    private static boolean hasOneValue(Key key) {
        return key.dictionary() == null
                ? hasOneValue(key.values())
                : key.dictionary().size() == 1;
    }

    private static boolean hasOneValue(Column key) {
        int rowCount = key.size();
        if (key instanceof BytesColumn strings) {
            int length = strings.end(0);
            int end = strings.start(rowCount);
            int row = 1;
            while (row < rowCount && strings.end(row) - strings.start(row) == length) {
                row++;
            }
            return row == rowCount && Arrays.equals(strings.data(), 0, end - length, strings.data(), length, end);
        }
        int row = 0;
        while (row < rowCount && key instanceof LongColumn longs && longs.getLong(row) == longs.getLong(0)) {
            row++;
        }
        return row == rowCount;
    }

    private void follow(Key key, int[] numbers) {
        if (key.dictionary() != null) {
            followCodes((LongColumn) key.values(), key.dictionary(), numbers);
        } else if (key.values() instanceof LongColumn longs) {
            followLongs(longs, numbers);
        } else if (key.values() instanceof BytesColumn strings) {
            followStrings(strings, numbers);
        } else {
            for (int row = 0; row < numbers.length; row++) {
                numbers[row] = value(numbers[row], key.values(), row);
            }
        }
    }

    /** A value is looked up again only if its prefix is not the one that it had the last time. */
    private void followCodes(LongColumn codes, Column dictionary, int[] numbers) {
        int[] prefixes = new int[dictionary.size()];
        int[] found = new int[dictionary.size()];
        Arrays.fill(prefixes, Integer.MIN_VALUE);
        for (int row = 0; row < numbers.length; row++) {
            int code = (int) codes.getLong(row);
            if (prefixes[code] != numbers[row]) {
                prefixes[code] = numbers[row];
                found[code] = value(numbers[row], dictionary, code);
            }
            numbers[row] = found[code];
        }
    }

    private void followLongs(LongColumn longs, int[] numbers) {
        for (int row = 0; row < numbers.length; row++) {
            numbers[row] = word(numbers[row], longs.getLong(row));
        }
    }

    private void followStrings(BytesColumn strings, int[] numbers) {
        for (int row = 0; row < numbers.length; row++) {
            numbers[row] = string(numbers[row], strings.data(), strings.start(row), strings.end(row));
        }
    }

    private int value(int prefix, Column column, int row) {
        if (column instanceof LongColumn longs) {
            return word(prefix, longs.getLong(row));
        }
        if (column instanceof DoubleColumn doubles) {
            return word(prefix, Double.doubleToRawLongBits(doubles.getDouble(row)));
        }
        if (column instanceof Bits128Column wide) {
            return word(word(prefix, wide.high(row)), wide.low(row));
        }
        if (column instanceof BytesColumn strings) {
            return string(prefix, strings.data(), strings.start(row), strings.end(row));
        }
        if (column instanceof NullableColumn nullable) {
            return nullable.isNull(row) ? word(prefix, 0) : value(word(prefix, 1), nullable.values(), row);
        }
        int number = prefix;
        if (column instanceof ArrayColumn arrays) {
            number = word(number, (long) arrays.end(row) - arrays.start(row));
            for (int element = arrays.start(row); element < arrays.end(row); element++) {
                number = value(number, arrays.elements(), element);
            }
            return number;
        }
        for (Column element : ((TupleColumn) column).elements()) {
            number = value(number, element, row);
        }
        return number;
    }

    private int string(int prefix, byte[] data, int from, int to) {
        int number = prefix;
        int at = from;
        for (; to - at > BYTES_PER_WORD; at += BYTES_PER_WORD) {
            number = word(number, LittleEndianWords.get(data, at) << Byte.SIZE | Long.BYTES);
        }
        long rest = 0;
        if (at + Long.BYTES <= data.length) {
            rest = LittleEndianWords.get(data, at) & ((1L << (Byte.SIZE * (to - at))) - 1);
        } else {
            for (int i = to - 1; i >= at; i--) {
                rest = rest << Byte.SIZE | Byte.toUnsignedLong(data[i]);
            }
        }
        return word(number, rest << Byte.SIZE | (to - at));
    }

    private int word(int prefix, long word) {
        long[] table = slots;
        int at = firstSlot(prefix, word);
        for (long link = table[at + 1]; link != 0; link = table[at + 1]) {
            if (table[at] == word && (int) (link >> Integer.SIZE) == prefix) {
                return (int) link;
            }
            at = (at + 2) & (table.length - 1);
        }
        return takesNewKeys ? add(at, prefix, word) : UNKNOWN;
    }

    private int firstSlot(int prefix, long word) {
        long hash = (word + prefix * MIXER) * MIXER;
        return (int) (((hash ^ hash >>> Integer.SIZE) * MIXER) >>> Integer.SIZE) & (slots.length - 2);
    }

    private int add(int at, int prefix, long word) {
        slots[at] = word;
        slots[at + 1] = (long) prefix << Integer.SIZE | ++count;
        if (count > slots.length / 4) {
            grow();
        }
        return count;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[2 * old.length];
        for (int from = 0; from < old.length; from += 2) {
            if (old[from + 1] != 0) {
                int at = firstSlot((int) (old[from + 1] >> Integer.SIZE), old[from]);
                while (slots[at + 1] != 0) {
                    at = (at + 2) & (slots.length - 1);
                }
                slots[at] = old[from];
                slots[at + 1] = old[from + 1];
            }
        }
    }
}
