package dev.penstock.internal.sql.function;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;

/**
 * Finds the rows of keys, in a hash table with open addressing. A slot holds only the number of a row, and the keys stay
 * in their columns. Row 0 is not indexed: it stands for a free slot, and for a key that no row has.
 */
final class DictionaryIndex {
    /** The most that the slots take for each row. */
    static final int BYTES_PER_ROW = 4 * Integer.BYTES;

    private static final Hasher64 HASHER = Hashing.komihash5_0();

    /** A column of integers or of strings. Any other key is encoded as strings. */
    private final Column keys;

    private final boolean isEncoded;
    private final int[] slots;
    /** Integer keys that lie close together need no hash: a key's slot is its distance from the least of them. */
    private final boolean isDirect;

    private final long least;

    /** @param lastWins which row is found for a key that several have */
    DictionaryIndex(List<Column> columns, boolean lastWins) {
        isEncoded =
                columns.size() > 1 || !(columns.get(0) instanceof LongColumn || columns.get(0) instanceof BytesColumn);
        keys = keysOf(columns);
        int rowCount = keys.size();
        int hashedSlots = 4 * Integer.highestOneBit(rowCount);
        LongSummaryStatistics range = keys instanceof LongColumn numbers
                ? IntStream.range(1, rowCount).mapToLong(numbers::getLong).summaryStatistics()
                : new LongSummaryStatistics();
        least = range.getMin();
        isDirect = range.getCount() > 0 && Long.compareUnsigned(range.getMax() - least, hashedSlots) < 0;
        slots = new int[isDirect ? (int) (range.getMax() - least) + 1 : hashedSlots];
        for (int row = 1; row < rowCount; row++) {
            int slot = slotOf(keys, row);
            if (lastWins || slots[slot] == 0) {
                slots[slot] = row;
            }
        }
    }

    /** The row of each key, or 0. */
    int[] find(List<Column> columns) {
        Column wanted = keysOf(columns);
        int[] rows = new int[wanted.size()];
        for (int i = 0; i < rows.length; i++) {
            rows[i] = slotOf(wanted, i);
        }
        // In a loop of their own, the processor waits for many of these scattered reads at once.
        for (int i = 0; i < rows.length; i++) {
            rows[i] = rows[i] < 0 ? 0 : slots[rows[i]];
        }
        return rows;
    }

    /** The slot that has the key, or else the free one that it belongs in, or -1 if there is none for it. */
    private int slotOf(Column column, int row) {
        return column instanceof LongColumn numbers ? slotOf(numbers.getLong(row)) : slotOf((BytesColumn) column, row);
    }

    private int slotOf(long key) {
        if (isDirect) {
            long distance = key - least;
            return distance >= 0 && distance < slots.length ? (int) distance : -1;
        }
        LongColumn known = (LongColumn) keys;
        int slot = (int) HASHER.hashLongToLong(key) & (slots.length - 1);
        while (slots[slot] != 0 && known.getLong(slots[slot]) != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private int slotOf(BytesColumn strings, int row) {
        BytesColumn known = (BytesColumn) keys;
        int from = strings.start(row);
        int to = strings.end(row);
        int slot = (int) HASHER.hashBytesToLong(strings.data(), from, to - from) & (slots.length - 1);
        while (slots[slot] != 0
                && !Arrays.equals(
                        strings.data(), from, to, known.data(), known.start(slots[slot]), known.end(slots[slot]))) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private Column keysOf(List<Column> columns) {
        if (!isEncoded) {
            return columns.get(0);
        }
        BytesColumn encoded = new BytesColumn();
        for (int row = 0; row < columns.get(0).size(); row++) {
            for (Column column : columns) {
                encode(column, row, encoded);
            }
            encoded.endValue();
        }
        return encoded;
    }

    /** Equal values give equal bytes, whether or not their columns are Nullable, and no value's bytes start another's. */
    private static void encode(Column column, int row, BytesColumn output) {
        boolean isNull = column instanceof NullableColumn nullable && nullable.isNull(row);
        output.write((byte) (isNull ? 1 : 0));
        Column values = NullableColumn.valuesOf(column);
        if (values instanceof LongColumn numbers) {
            encode(numbers.getLong(row), output);
        } else if (values instanceof DoubleColumn numbers) {
            encode(Double.doubleToLongBits(numbers.getDouble(row)), output);
        } else if (values instanceof Bits128Column numbers) {
            encode(numbers.high(row), output);
            encode(numbers.low(row), output);
        } else if (values instanceof BytesColumn strings) {
            encode(strings.end(row) - strings.start(row), output);
            output.write(strings.data(), strings.start(row), strings.end(row));
        } else if (values instanceof ArrayColumn arrays) {
            encode(arrays.end(row) - arrays.start(row), output);
            IntStream.range(arrays.start(row), arrays.end(row)).forEach(i -> encode(arrays.elements(), i, output));
        } else {
            ((TupleColumn) values).elements().forEach(element -> encode(element, row, output));
        }
    }

    /** Seven bits to a byte, whose top bit says that more follow. */
    private static void encode(long number, BytesColumn output) {
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            output.write((byte) (rest | 0x80));
        }
        output.write((byte) rest);
    }
}
