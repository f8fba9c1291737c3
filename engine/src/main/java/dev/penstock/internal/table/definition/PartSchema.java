package dev.penstock.internal.table.definition;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.SchemaHistory;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.parse.Parser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The columns of the parts of one schema version, as a table reads them today.
 *
 * @param fields those of the file. One whose values are valid for the column's present type has that type
 * @param positions for each present column whose values the file holds as they are, the index of its field
 */
public record PartSchema(List<Field> fields, Map<String, Integer> positions) {
    public static PartSchema of(Table table, int version) {
        List<Field> fields = new ArrayList<>();
        Map<String, Integer> positions = new HashMap<>();
        if (version == table.schemas().version()) {
            fields.addAll(table.storedFields());
            fields.forEach(field -> positions.put(field.name(), positions.size()));
            return new PartSchema(fields, positions);
        }
        for (SchemaHistory.FileColumn column :
                requireNonNull(table.schemas().earlier().get(version))) {
            Type type = Parser.type(column.type());
            String name = column.currentName();
            if (name != null
                    && TypeChangeCompatibility.readsAs(
                            type, table.column(name).field().type())) {
                type = table.column(name).field().type();
                positions.put(name, fields.size());
            }
            fields.add(new Field(column.name(), type));
        }
        return new PartSchema(fields, positions);
    }

    /** Gives the schema of any of a table's parts, and works each version out once. */
    public static Function<Part, PartSchema> byPart(Table table) {
        Map<Integer, PartSchema> versions = new HashMap<>();
        return part -> versions.computeIfAbsent(part.schemaVersion(), version -> of(table, version));
    }
}
