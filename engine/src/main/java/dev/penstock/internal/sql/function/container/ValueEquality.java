package dev.penstock.internal.sql.function.container;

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

/** Finds the equal values of a column of any type. NULL equals NULL, and floats are equal if their bits are. */
final class ValueEquality {
    private static final long MIXER = 0x9E3779B97F4A7C15L;

    private ValueEquality() {}

    /** For each row, the first row that has the same value. */
    static int[] firstRows(Column column) {
        int[] firstRows = new int[column.size()];
        int slotBits = Math.min(30, Integer.SIZE + 1 - Integer.numberOfLeadingZeros(firstRows.length));
        // A hash table with open addressing. An entry is a row plus one, or 0 if it is free.
        int[] slots = new int[1 << slotBits];
        for (int row = 0; row < firstRows.length; row++) {
            int slot = (int) ((mixed(hash(column, row), 0) * MIXER) >>> (Long.SIZE - slotBits));
            while (slots[slot] != 0 && !areEqual(column, slots[slot] - 1, row)) {
                slot = (slot + 1) & (slots.length - 1);
            }
            if (slots[slot] == 0) {
                slots[slot] = row + 1;
            }
            firstRows[row] = slots[slot] - 1;
        }
        return firstRows;
    }

    static boolean areEqual(Column column, int one, int other) {
        if (column instanceof LongColumn longs) {
            return longs.getLong(one) == longs.getLong(other);
        }
        if (column instanceof BytesColumn texts) {
            return Arrays.equals(
                    texts.data(), texts.start(one), texts.end(one), texts.data(), texts.start(other), texts.end(other));
        }
        if (column instanceof DoubleColumn doubles) {
            return Double.compare(doubles.getDouble(one), doubles.getDouble(other)) == 0;
        }
        if (column instanceof Bits128Column wide) {
            return wide.high(one) == wide.high(other) && wide.low(one) == wide.low(other);
        }
        if (column instanceof NullableColumn nullable) {
            return nullable.isNull(one) == nullable.isNull(other)
                    && (nullable.isNull(one) || areEqual(nullable.values(), one, other));
        }
        if (column instanceof ArrayColumn arrays) {
            int length = arrays.end(one) - arrays.start(one);
            return length == arrays.end(other) - arrays.start(other)
                    && areEqual(arrays.elements(), arrays.start(one), arrays.start(other), length);
        }
        for (Column element : ((TupleColumn) column).elements()) {
            if (!areEqual(element, one, other)) {
                return false;
            }
        }
        return true;
    }

    /** Compares two runs of rows. */
    static boolean areEqual(Column column, int one, int other, int length) {
        for (int i = 0; i < length; i++) {
            if (!areEqual(column, one + i, other + i)) {
                return false;
            }
        }
        return true;
    }

    private static long hash(Column column, int row) {
        if (column instanceof LongColumn longs) {
            return longs.getLong(row);
        }
        if (column instanceof BytesColumn texts) {
            return Hashing.komihash5_0().hashBytesToLong(texts.data(), texts.start(row), texts.length(row));
        }
        if (column instanceof DoubleColumn doubles) {
            return Double.doubleToLongBits(doubles.getDouble(row));
        }
        if (column instanceof Bits128Column wide) {
            return mixed(wide.high(row), wide.low(row));
        }
        if (column instanceof NullableColumn nullable) {
            return nullable.isNull(row) ? -1 : hash(nullable.values(), row);
        }
        long hash = 1;
        if (column instanceof ArrayColumn arrays) {
            for (int i = arrays.start(row); i < arrays.end(row); i++) {
                hash = mixed(hash, hash(arrays.elements(), i));
            }
        } else {
            for (Column element : ((TupleColumn) column).elements()) {
                hash = mixed(hash, hash(element, row));
            }
        }
        return hash;
    }

    private static long mixed(long hash, long next) {
        return Long.rotateLeft(hash * MIXER, Integer.SIZE) + next;
    }
}
