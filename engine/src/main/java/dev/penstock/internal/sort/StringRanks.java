package dev.penstock.internal.sort;

import dev.penstock.internal.column.BytesColumn;
import dev.penstock.internal.column.LongColumn;
import java.util.Arrays;
import java.util.Optional;

/** Ranks the strings of a column among its distinct values. While those are few, hashing finds them. */
final class StringRanks {
    private static final int MAXIMUM_DISTINCT = 1 << 14;
    private static final int SLOT_BITS = 16;
    private static final int MAXIMUM_PROBES = 64;

    private final BytesColumn column;

    /** Each slot is 0, or one more than an index of {@link #firstRows}. */
    private final char[] slots = new char[1 << SLOT_BITS];

    private final int[] firstRows = new int[MAXIMUM_DISTINCT];
    private int distinct;

    private StringRanks(BytesColumn column) {
        this.column = column;
    }

    static LongColumn of(BytesColumn column) {
        return new StringRanks(column).rank().orElseGet(() -> PrefixRanks.of(column));
    }

    private Optional<LongColumn> rank() {
        long[] codes = new long[column.size()];
        for (int row = 0; row < codes.length; row++) {
            codes[row] = code(row);
            if (codes[row] < 0) {
                return Optional.empty();
            }
        }
        LongColumn ranks = PrefixRanks.of(column.take(Arrays.copyOf(firstRows, distinct)));
        for (int row = 0; row < codes.length; row++) {
            codes[row] = ranks.getLong((int) codes[row]);
        }
        return Optional.of(new LongColumn(codes));
    }

    /** The index of the row's value among the distinct ones, or -1 if they are too many or collide too often. */
    private int code(int row) {
        byte[] data = column.data();
        int start = column.start(row);
        int end = column.end(row);
        int hash = 0;
        for (int i = start; i < end; i++) {
            hash = 31 * hash + data[i];
        }
        int slot = (hash * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
        for (int probe = 0; probe < MAXIMUM_PROBES && distinct < MAXIMUM_DISTINCT; probe++) {
            int index = slots[slot] - 1;
            if (index < 0) {
                firstRows[distinct] = row;
                slots[slot] = (char) ++distinct;
                return distinct - 1;
            }
            if (Arrays.equals(data, start, end, data, column.start(firstRows[index]), column.end(firstRows[index]))) {
                return index;
            }
            slot = (slot + 1) & (slots.length - 1);
        }
        return -1;
    }
}
