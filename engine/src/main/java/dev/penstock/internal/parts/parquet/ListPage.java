package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.parts.parquet.encoding.RunLengthEncoding;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * The arrays or the maps in one page of each of their leaves. Values stay codes into the chunk's dictionary until they are
 * picked, and a leaf is decoded only if it is used. The methods take rows of the page, and give a value for each.
 */
final class ListPage {
    private static final int MISSING = -1;

    private final int[] starts;
    private final List<Supplier<ChunkReader.Values>> leaves;

    /** @param starts the index of each row's first element, and then the number of elements */
    ListPage(int[] starts, List<Supplier<ChunkReader.Values>> leaves) {
        this.starts = starts;
        this.leaves = leaves;
    }

    /** Reads the levels of any leaf. A repetition level of 0 begins a row, which is empty if the definition level is 0 too. */
    static int[] readStarts(BinaryInput page, int levelCount, int rowCount) {
        page.skip(Integer.BYTES);
        long[] repetitions = RunLengthEncoding.readBits(page, levelCount);
        page.skip(Integer.BYTES);
        long[] definitions = RunLengthEncoding.readBits(page, levelCount);
        int[] starts = new int[rowCount + 1];
        int row = 0;
        int emptyRows = 0;
        for (int word = 0; row < rowCount; word++) {
            for (long begins = ~repetitions[word]; begins != 0 && row < rowCount; begins &= begins - 1) {
                int bit = Long.numberOfTrailingZeros(begins);
                starts[row++] = word * Long.SIZE + bit - emptyRows;
                emptyRows += (int) (~definitions[word] >>> bit) & 1;
            }
        }
        starts[rowCount] = levelCount - emptyRows;
        return starts;
    }

    /** Each of the two kinds of levels begins with its length. */
    static BinaryInput afterLevels(BinaryInput page) {
        page.skip(page.littleEndianInt());
        page.skip(page.littleEndianInt());
        return page;
    }

    LongColumn lengths(int[] rows) {
        return LongColumn.of(rows.length, i -> (long) starts[rows[i] + 1] - starts[rows[i]]);
    }

    ArrayColumn leaf(int[] rows, int leaf) {
        int[] offsets = new int[rows.length + 1];
        for (int i = 0; i < rows.length; i++) {
            offsets[i + 1] = Math.addExact(offsets[i], starts[rows[i] + 1] - starts[rows[i]]);
        }
        int[] elements = new int[offsets[rows.length]];
        for (int i = 0; i < rows.length; i++) {
            for (int at = offsets[i]; at < offsets[i + 1]; at++) {
                elements[at] = starts[rows[i]] + at - offsets[i];
            }
        }
        return ArrayColumn.of(leaves.get(leaf).get().take(elements), offsets);
    }

    LongColumn contains(int[] rows, int leaf, Bytes value) {
        int[] elements = find(rows, leaves.get(leaf).get(), value);
        return LongColumn.of(rows.length, i -> elements[i] == MISSING ? 0 : 1);
    }

    Column valuesOf(int[] rows, Bytes key, Type valueType) {
        int[] entries = find(rows, leaves.get(0).get(), key);
        int[] found = withoutMissing(entries);
        Column values =
                found.length == 0 ? Column.of(valueType) : leaves.get(1).get().take(found);
        if (found.length == rows.length) {
            return values;
        }
        int[] places = new int[rows.length];
        for (int i = 0, next = 0; i < places.length; i++) {
            places[i] = entries[i] == MISSING ? found.length : next++;
        }
        values.append(DefaultValues.of(valueType));
        return values.take(places);
    }

    private static int[] withoutMissing(int[] entries) {
        int[] found = new int[entries.length];
        int count = 0;
        for (int entry : entries) {
            found[count] = entry;
            count += entry == MISSING ? 0 : 1;
        }
        return Arrays.copyOf(found, count);
    }

    /** Each row's first element that has the value. */
    private int[] find(int[] rows, ChunkReader.Values leaf, Bytes value) {
        BytesColumn strings = (BytesColumn) leaf.column();
        int[] codes = leaf.codes();
        int[] found = new int[rows.length];
        if (codes == null) {
            Arrays.setAll(found, i -> indexOf(value, strings, starts[rows[i]], starts[rows[i] + 1]));
            return found;
        }
        // A dictionary holds each value once.
        int code = indexOf(value, strings, 0, strings.size());
        for (int i = 0; i < rows.length; i++) {
            int at = starts[rows[i]];
            int end = starts[rows[i] + 1];
            while (at < end && codes[at] != code) {
                at++;
            }
            found[i] = at < end ? at : MISSING;
        }
        return found;
    }

    private static int indexOf(Bytes value, BytesColumn strings, int from, int to) {
        for (int i = from; i < to; i++) {
            if (strings.length(i) == value.length()
                    && Arrays.equals(
                            strings.data(), strings.start(i), strings.end(i), value.array(), 0, value.length())) {
                return i;
            }
        }
        return MISSING;
    }
}
