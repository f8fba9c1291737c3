package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A dictionary's rows, in memory and indexed by key. It never changes: a reload makes another. */
public final class Dictionary {
    private final List<Field> fields;
    private final int keyCount;
    private final List<@Nullable Object> defaults;
    private final Block rows;
    private final Map<List<@Nullable Object>, Integer> index = new LinkedHashMap<>();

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
        this.defaults = defaults;
        for (int row = 0; row < source.rowCount(); row++) {
            @Nullable Object[] key = new Object[keyCount];
            for (int i = 0; i < keyCount; i++) {
                key[i] = source.column(i).get(row);
            }
            index.merge(Arrays.asList(key), row, (first, last) -> lastWins ? last : first);
        }
        this.rows =
                source.take(index.values().stream().mapToInt(Integer::intValue).toArray());
        AtomicInteger next = new AtomicInteger();
        index.replaceAll((key, row) -> next.getAndIncrement());
    }

    public List<Field> fields() {
        return fields;
    }

    public List<Field> keyFields() {
        return fields.subList(0, keyCount);
    }

    /** One for each key. */
    public Block rows() {
        return rows;
    }

    public boolean has(Object[] key) {
        return index.containsKey(Arrays.asList(key));
    }

    /** The field's default if no row has the key. */
    public @Nullable Object get(int field, Object[] key) {
        Integer row = index.get(Arrays.asList(key));
        return row == null ? defaults.get(field) : rows.column(field).get(row);
    }
}
