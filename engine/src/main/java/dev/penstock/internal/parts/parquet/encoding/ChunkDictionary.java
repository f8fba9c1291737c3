package dev.penstock.internal.parts.parquet.encoding;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DictionaryCodes;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.format.binary.BinaryOutput;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the dictionary of one Parquet column chunk, whose values may come from several blocks. */
public final class ChunkDictionary {
    private static final int MAXIMUM_VALUES = 8192;
    private static final int MAXIMUM_BYTES = 1 << 20;

    /** Dictionary encoding is worthwhile once each value occurs this many times. */
    private static final int FEWEST_REPEATS = 4;

    private static final int ABSENT = -1;

    private final PhysicalType storage;
    private final Column values;
    private final Map<Object, Integer> indexes = new HashMap<>();

    private @Nullable DictionaryCodes codes;
    private int[] firstRows = new int[0];

    /** The dictionary index for each code of the current block. */
    private int[] indexesOfCodes = new int[0];

    public ChunkDictionary(PhysicalType storage) {
        this.storage = storage;
        this.values = Column.of(storage.type());
    }

    /** Starts on a block. Its values are looked up in the order in which they lie, which is far quicker than in a sorted one. */
    public void begin(Column column) {
        codes = storage.isBits()
                ? null
                : DictionaryCodes.of(
                                column instanceof DoubleColumn ? storage.toStored(column) : column,
                                Math.min(MAXIMUM_VALUES, column.size() / FEWEST_REPEATS))
                        .orElse(null);
        firstRows = codes == null ? new int[0] : codes.firstRows();
        indexesOfCodes = new int[firstRows.length];
        Arrays.fill(indexesOfCodes, ABSENT);
    }

    /**
     * Writes a page's values as indexes. False, with nothing written, if they are better written directly.
     *
     * @param found has room for a number for each place
     */
    public boolean write(Column column, int[] places, long[] found, BinaryOutput page) {
        DictionaryCodes known = codes;
        if (known == null
                || places.length == 0
                || values.size() > MAXIMUM_VALUES
                || values.sizeBytes() > MAXIMUM_BYTES) {
            return false;
        }
        for (int i = 0; i < places.length; i++) {
            found[i] = known.get(places[i]);
        }
        for (int i = 0; i < places.length; i++) {
            int code = (int) found[i];
            if (indexesOfCodes[code] == ABSENT) {
                indexesOfCodes[code] = indexOf(requireNonNull(column.get(firstRows[code])));
            }
            found[i] = indexesOfCodes[code];
        }
        int widthBits = Math.max(1, BitPacking.bitsFor(values.size() - 1));
        page.write(widthBits);
        RunLengthEncoding.write(found, places.length, widthBits, page);
        return true;
    }

    private int indexOf(Object value) {
        // Equal floats can differ in their bits, as nans do.
        Object key = value instanceof Double number ? (Object) Double.doubleToRawLongBits(number) : value;
        return indexes.computeIfAbsent(key, unused -> {
            values.append(value);
            return values.size() - 1;
        });
    }

    /** In their stored form, and in the order of their indexes. */
    public Column stored() {
        return storage.toStored(values);
    }

    /** For the next chunk, which may go on in the same block. */
    public void clear() {
        values.truncate(0);
        indexes.clear();
        Arrays.fill(indexesOfCodes, ABSENT);
    }
}
