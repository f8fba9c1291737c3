package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DictionaryCodes;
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

    /**
     * The values of one field. Where few are distinct, each row has only a code, which indexes the column. A lookup then
     * reads far less memory at random.
     */
    private record Values(Column column, @Nullable DictionaryCodes codes) {
        private static final int MOST_CODES = 30_000;

        static Values of(Column column) {
            return DictionaryCodes.of(column, Math.min(MOST_CODES, column.size() / 4 + 1))
                    .map(codes -> new Values(column.take(codes.firstRows()), codes))
                    .orElseGet(() -> new Values(column, null));
        }

        Column take(int[] rows) {
            if (codes == null) {
                return column.take(rows);
            }
            int[] coded = new int[rows.length];
            for (int i = 0; i < rows.length; i++) {
                coded[i] = codes.get(rows[i]);
            }
            return column.take(coded);
        }
    }

    private final List<Field> fields;
    private final int keyCount;
    /** The defaults, and then a row for each key. */
    private final List<Values> stored;

    private final int storedRows;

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
        Block distinct = kept.length == all.rowCount() ? all : all.take(kept);
        index = kept.length == all.rowCount() ? ofAll : new DictionaryIndex(keysOf(distinct), lastWins);
        storedRows = distinct.rowCount();
        stored = IntStream.range(0, fields.size())
                .mapToObj(i -> i < keyCount ? new Values(distinct.column(i), null) : Values.of(distinct.column(i)))
                .toList();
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
        int[] rows = IntStream.range(1, storedRows).toArray();
        return new Block(stored.stream().map(values -> values.take(rows)).toList(), rows.length);
    }

    /** The row of each key, or {@link #ABSENT}. */
    public int[] find(List<Column> keys) {
        return index.find(keys);
    }

    /** A field's values in rows that were found. */
    public Column get(int field, int[] rows) {
        return stored.get(field).take(rows);
    }
}
