package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.Field;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A dictionary's rows, in memory and indexed by key. It never changes: a reload makes another. */
public final class Dictionary {
    /** The most that the index takes for each row. */
    public static final int INDEX_BYTES_PER_ROW = DictionaryIndex.BYTES_PER_ROW;

    /** What {@link #find} gives for a key that the dictionary lacks. This row holds the defaults. */
    public static final int ABSENT = 0;

    private final List<Field> fields;
    private final int keyCount;
    /** The defaults, and then a row for each key. */
    private final Block stored;

    private final DictionaryIndex index;

    /**
     * Indexes the rows.
     *
     * @param fields the key's, and then the attributes'
     * @param defaults a value for each field
     * @param lastWins which row a key means that several have
     */
    public Dictionary(
            List<Field> fields, int keyCount, List<@Nullable Object> defaults, Block source, boolean lastWins) {
        this.fields = fields;
        this.keyCount = keyCount;
        List<Column> columns = Block.ofRows(fields, List.of(defaults)).columns();
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).addAll(source.column(i), 0, source.rowCount());
        }
        Block all = new Block(columns, source.rowCount() + 1);
        DictionaryIndex ofAll = new DictionaryIndex(keysOf(all), lastWins);
        int[] kept = withoutRepeats(ofAll.find(keysOf(source)));
        stored = kept.length == all.rowCount() ? all : all.take(kept);
        index = kept.length == all.rowCount() ? ofAll : new DictionaryIndex(keysOf(stored), lastWins);
    }

    private List<Column> keysOf(Block block) {
        return block.columns().subList(0, keyCount);
    }

    /** The row of the defaults, and then each of the given rows where it first occurs. */
    private static int[] withoutRepeats(int[] rows) {
        int[] kept = new int[rows.length + 1];
        int count = 1;
        BitSet seen = new BitSet();
        for (int row : rows) {
            if (!seen.get(row)) {
                seen.set(row);
                kept[count++] = row;
            }
        }
        return Arrays.copyOf(kept, count);
    }

    public List<Field> fields() {
        return fields;
    }

    public List<Field> keyFields() {
        return fields.subList(0, keyCount);
    }

    /** A copy with one row for each key. */
    public Block rows() {
        return stored.take(IntStream.range(1, stored.rowCount()).toArray());
    }

    /** The row of each key, or {@link #ABSENT}. */
    public int[] find(List<Column> keys) {
        return index.find(keys);
    }

    /** A field's values in rows that were found. */
    public Column get(int field, int[] rows) {
        return stored.column(field).take(rows);
    }
}
