package dev.penstock.internal.meta.catalog;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.layout.IcebergTypes;
import dev.penstock.internal.base.type.Field;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Iceberg's ids for the stored columns of a table. No id is given out twice, so a new column never shows what old parts
 * hold of a dropped one.
 *
 * @param last the highest id so far, counting those of the fields inside columns
 */
public record FieldIds(Map<String, Integer> byColumn, int last) {
    public static final FieldIds NONE = new FieldIds(Map.of(), 0);

    /**
     * The ids of the table's next columns.
     *
     * @param formerNames for each column that keeps its id, the name that it has had so far
     */
    public FieldIds next(List<Field> columns, Map<String, String> formerNames) {
        Map<String, Integer> ids = new TreeMap<>();
        int highest = last;
        for (Field column : columns) {
            String former = formerNames.get(column.name());
            ids.put(column.name(), former == null ? highest + 1 : of(former));
            highest += former == null ? IcebergTypes.idCount(column) : 0;
        }
        return new FieldIds(ids, highest);
    }

    public int of(String column) {
        return requireNonNull(byColumn.get(column));
    }
}
