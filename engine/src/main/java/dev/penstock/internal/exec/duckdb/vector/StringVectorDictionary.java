package dev.penstock.internal.exec.duckdb.vector;

import static dev.penstock.internal.exec.duckdb.vector.DuckDbVectorLayout.STRING_BYTES;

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
public record StringVectorDictionary(Column dictionary, int[] codes) {
    /** The search ends when the values exceed this number plus a quarter of the rows seen. */
    private static final int SPARE_VALUES = 128;

    private static final int ROWS_PER_VALUE = 4;
    private static final int SLOT_BITS = 11;
    private static final long MIXER = 0x9E3779B97F4A7C15L;

    /** Empty unless the rows are many strings with few values, and none is NULL. There are at most 2,048 rows. */
    public static Optional<StringVectorDictionary> find(Type type, Vector vector, int first, int end) {
        if (end - first < 2 * SPARE_VALUES
                || !Types.valueType(type).isText()
                || DuckDbVectorReader.hasNulls(vector, first, end)) {
            return Optional.empty();
        }
        ByteBuffer data = vector.data((long) STRING_BYTES * end).position(STRING_BYTES * first);
        int[] codes = new int[end - first];
        int[] firstRows = hasOneValue(data) ? new int[1] : encode(data, codes);
        if (firstRows.length == 0) {
            return Optional.empty();
        }
        Arrays.setAll(firstRows, code -> first + firstRows[code]);
        return Optional.of(new StringVectorDictionary(DuckDbVectorReader.read(type, vector, end, firstRows), codes));
    }

    /** Parts are sorted, so that is common. */
    private static boolean hasOneValue(ByteBuffer data) {
        int length = data.remaining() - STRING_BYTES;
        return data.slice(data.position(), length).equals(data.slice(data.position() + STRING_BYTES, length));
    }

    /** Fills the codes in. Returns the first row with each code, or none if they are too many. */
    private static int[] encode(ByteBuffer data, int[] codes) {
        long[] words = new long[2 * codes.length];
        data.asLongBuffer().get(words);
        int[] firstRows = new int[SPARE_VALUES + codes.length / ROWS_PER_VALUE + 1];
        // A slot has a code plus one, or 0 if it is free.
        short[] slots = new short[1 << SLOT_BITS];
        int count = 0;
        for (int row = 0; row < codes.length; row++) {
            long head = words[2 * row];
            long tail = words[2 * row + 1];
            int slot = (int) (((head * MIXER + tail) * MIXER) >>> (Long.SIZE - SLOT_BITS));
            int code = slots[slot] - 1;
            while (code >= 0 && (words[2 * firstRows[code]] != head || words[2 * firstRows[code] + 1] != tail)) {
                slot = (slot + 1) & (slots.length - 1);
                code = slots[slot] - 1;
            }
            if (code < 0) {
                if (count > SPARE_VALUES + row / ROWS_PER_VALUE) {
                    return new int[0];
                }
                code = count++;
                firstRows[code] = row;
                slots[slot] = (short) count;
            }
            codes[row] = code;
        }
        return Arrays.copyOf(firstRows, count);
    }

    public LongColumn codeColumn() {
        long[] values = new long[codes.length];
        if (dictionary.size() > 1) {
            for (int row = 0; row < values.length; row++) {
                values[row] = codes[row];
            }
        }
        return new LongColumn(values);
    }
}
