package dev.penstock.internal.sql.function;

import com.google.common.base.Suppliers;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DictionaryCodes;
import dev.penstock.internal.base.column.LongColumn;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A dictionary's rows, in memory and indexed by key. It never changes: a reload makes another. */
public final class Dictionary {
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

    private final DictionaryStructure structure;

    /** The defaults, and then the rows that a lookup can find. */
    private final List<Values> stored;

    private final int storedRows;
    private final Function<List<Column>, int[]> index;
    private final Supplier<DictionaryHierarchy> hierarchy = Suppliers.memoize(this::buildHierarchy);
    private final @Nullable PenstockException failure;

    /**
     * Indexes the rows.
     *
     * @param defaults a value for each field
     */
    public Dictionary(DictionaryStructure structure, List<@Nullable Object> defaults, Block source) {
        this.structure = structure;
        failure = null;
        List<Column> columns =
                Block.ofRows(structure.fields(), List.of(defaults)).columns();
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).addAll(source.column(i), 0, source.rowCount());
        }
        Block all = new Block(columns, source.rowCount() + 1);
        Block distinct;
        if (structure.hasRanges()) {
            distinct = all;
            index = new RangeIndex(structure, all)::find;
        } else if (structure.matching() == DictionaryStructure.Matching.LONGEST_PREFIX) {
            IpPrefixIndex ofAll = new IpPrefixIndex((BytesColumn) all.column(0));
            int[] kept = withoutRepeats(ofAll.distinctRows());
            distinct = kept.length == all.rowCount() ? all : all.take(kept);
            IpPrefixIndex networks =
                    kept.length == all.rowCount() ? ofAll : new IpPrefixIndex((BytesColumn) distinct.column(0));
            index = addresses -> networks.find(addresses.get(0));
        } else {
            boolean lastWins = structure.matching() == DictionaryStructure.Matching.LAST_ROW;
            DictionaryIndex ofAll = new DictionaryIndex(keysOf(all), lastWins);
            int[] kept = withoutRepeats(ofAll.find(keysOf(source)));
            distinct = kept.length == all.rowCount() ? all : all.take(kept);
            index = (kept.length == all.rowCount() ? ofAll : new DictionaryIndex(keysOf(distinct), lastWins))::find;
        }
        storedRows = distinct.rowCount();
        stored = IntStream.range(0, columns.size())
                .mapToObj(i ->
                        i < structure.keyCount() ? new Values(distinct.column(i), null) : Values.of(distinct.column(i)))
                .toList();
    }

    private Dictionary(DictionaryStructure structure, PenstockException failure) {
        this.structure = structure;
        this.failure = failure;
        stored = List.of();
        storedRows = 1;
        index = keys -> {
            throw failure;
        };
    }

    /** A dictionary that could not be loaded. Lookups in it can be planned, and fail when they run. */
    public static Dictionary unavailable(DictionaryStructure structure, PenstockException failure) {
        return new Dictionary(structure, failure);
    }

    /** The most that the index takes for each row. */
    public static int indexBytesPerRow(DictionaryStructure structure) {
        boolean isSorted = structure.hasRanges() || structure.matching() == DictionaryStructure.Matching.LONGEST_PREFIX;
        return DictionaryIndex.BYTES_PER_ROW + (isSorted ? RangeIndex.BYTES_PER_ROW : 0);
    }

    private List<Column> keysOf(Block block) {
        return block.columns().subList(0, structure.keyCount());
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

    public DictionaryStructure structure() {
        return structure;
    }

    /** Present if it could not be loaded. */
    public Optional<PenstockException> failure() {
        return Optional.ofNullable(failure);
    }

    public int rowCount() {
        return storedRows - 1;
    }

    /** The memory of the columns, and the most that the index takes. */
    public long sizeBytes() {
        return stored.stream()
                        .mapToLong(values -> values.column().sizeBytes()
                                + (values.codes() == null ? 0L : (long) Integer.BYTES * storedRows))
                        .sum()
                + (long) indexBytesPerRow(structure) * rowCount();
    }

    /** A copy of the rows, without those whose key an earlier or a later row has won. */
    public Block rows() {
        requireAvailable();
        int[] rows = IntStream.range(1, storedRows).toArray();
        return new Block(stored.stream().map(values -> values.take(rows)).toList(), rows.length);
    }

    /** Only for a dictionary that has a HIERARCHICAL attribute. */
    public DictionaryHierarchy hierarchy() {
        return hierarchy.get();
    }

    private DictionaryHierarchy buildHierarchy() {
        requireAvailable();
        Column parents = get(
                structure.indexOf(structure.parent().orElseThrow()),
                IntStream.range(0, storedRows).toArray());
        return new DictionaryHierarchy(this, (LongColumn) stored.get(0).column(), parents);
    }

    private void requireAvailable() {
        if (failure != null) {
            throw failure;
        }
    }

    /** The row of each key, or {@link #ABSENT}. For a dictionary of ranges, a column of points follows the keys. */
    public int[] find(List<Column> keys) {
        return index.apply(keys);
    }

    /** A field's values in rows that were found. */
    public Column get(int field, int[] rows) {
        return stored.get(field).take(rows);
    }
}
