package dev.penstock.internal.exec.duckdb;

import static dev.penstock.internal.exec.duckdb.NativeLayout.STRING_BYTES;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.duckdb.PenstockBindings.Vector;

/**
 * Rows of a vector of strings, as a dictionary and a code for each row. DuckDB expands a column's dictionary before it calls
 * a kernel, but the rows with one code then have the same 16 bytes: a short string, or the address of a long one. So the
 * dictionary is found again without reading any string. It may hold a value twice.
 */
@SuppressWarnings("ArrayRecordComponent")
record RepeatedStrings(Column dictionary, int[] codes) {
    /** The search ends when the values exceed this number plus a quarter of the rows seen. */
    private static final int SPARE_VALUES = 128;

    private static final int ROWS_PER_VALUE = 4;
    private static final int SLOT_BITS = 11;
    private static final long MIXER = 0x9E3779B97F4A7C15L;

    /** Empty unless the rows are many strings with few values, and none is NULL. There are at most 2,048 rows. */
    static Optional<RepeatedStrings> find(Type type, Vector vector, int first, int end) {
        if (end - first < 2 * SPARE_VALUES
                || !Types.valueType(type).isText()
                || NativeVectorReader.hasNulls(vector, first, end)) {
            return Optional.empty();
        }
        int[] codes = new int[end - first];
        int[] firstRows = encode(vector.data((long) STRING_BYTES * end), first, codes);
        return firstRows.length == 0
                ? Optional.empty()
                : Optional.of(new RepeatedStrings(NativeVectorReader.read(type, vector, end, firstRows), codes));
    }

    /** Fills the codes in, and returns the first row with each. It returns no row if there are too many codes. */
    private static int[] encode(ByteBuffer data, int first, int[] codes) {
        int[] firstRows = new int[SPARE_VALUES + codes.length / ROWS_PER_VALUE + 1];
        // A slot has a code plus one, or 0 if it is free.
        short[] slots = new short[1 << SLOT_BITS];
        int count = 0;
        for (int i = 0; i < codes.length; i++) {
            long head = head(data, first + i);
            long tail = tail(data, first + i);
            int slot = (int) ((head * MIXER + tail) * MIXER >>> (Long.SIZE - SLOT_BITS));
            int code = slots[slot] - 1;
            while (code >= 0 && (head(data, firstRows[code]) != head || tail(data, firstRows[code]) != tail)) {
                slot = (slot + 1) & (slots.length - 1);
                code = slots[slot] - 1;
            }
            if (code < 0) {
                if (count > SPARE_VALUES + i / ROWS_PER_VALUE) {
                    return new int[0];
                }
                code = count++;
                firstRows[code] = first + i;
                slots[slot] = (short) count;
            }
            codes[i] = code;
        }
        return Arrays.copyOf(firstRows, count);
    }

    private static long head(ByteBuffer data, int row) {
        return data.getLong(row * STRING_BYTES);
    }

    private static long tail(ByteBuffer data, int row) {
        return data.getLong(row * STRING_BYTES + Long.BYTES);
    }

    LongColumn codeColumn() {
        long[] values = new long[codes.length];
        for (int row = 0; row < values.length; row++) {
            values[row] = codes[row];
        }
        return new LongColumn(values);
    }
}
