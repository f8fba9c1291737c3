package dev.penstock.internal.parts.parquet;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.layout.IcebergTypes;
import dev.penstock.internal.base.layout.PartLayout;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.ParquetFieldNames;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.parts.parquet.encoding.PhysicalType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;

/** Maps a table's columns to a Parquet schema. An array becomes a list, and a tuple a group. A map is a list of its entries,
 * except in Iceberg's layout. */
final class ParquetSchema {
    /**
     * @param depth the number of arrays that it is in
     * @param presence the definition level of a value that is there: one for each array and each Nullable on its path
     */
    record Leaf(List<String> path, PhysicalType storage, int depth, int presence) {}

    private final List<SchemaElement> elements = new ArrayList<>();
    private final List<Leaf> leaves = new ArrayList<>();

    private final List<String> names;

    private final PartLayout layout;
    private int nextId;

    ParquetSchema(List<Field> fields) {
        this(fields, List.of());
    }

    /** @param fieldIds that of each field in Iceberg's layout, and none in the native one */
    ParquetSchema(List<Field> fields, List<Integer> fieldIds) {
        names = storedNames(fields);
        layout = fieldIds.isEmpty() ? PartLayout.NATIVE : PartLayout.ICEBERG;
        elements.add(new SchemaElement("schema").setNum_children(fields.size()));
        for (int i = 0; i < fields.size(); i++) {
            nextId = i < fieldIds.size() ? fieldIds.get(i) : 0;
            add(names.get(i), fields.get(i).type(), List.of(), 0, 0);
        }
    }

    /** The schema that a file has if {@link ParquetWriter} wrote just these fields, in whichever layout. */
    static ParquetSchema expectedIn(FileMetaData footer, List<Field> fields) throws IOException {
        return layoutOf(footer) == PartLayout.NATIVE
                ? new ParquetSchema(fields)
                : new ParquetSchema(
                        fields,
                        ParquetSchemaNode.of(footer.getSchema()).children().stream()
                                .map(column -> column.element().getField_id())
                                .toList());
    }

    /** Only Iceberg's layout has field ids. */
    static PartLayout layoutOf(FileMetaData footer) {
        return footer.getSchema().get(1).isSetField_id() ? PartLayout.ICEBERG : PartLayout.NATIVE;
    }

    List<SchemaElement> elements() {
        return elements;
    }

    List<Leaf> leaves() {
        return leaves;
    }

    /** The index of a column's first leaf. */
    int leafOf(int column) {
        return Iterables.indexOf(leaves, leaf -> leaf.path().get(0).equals(names.get(column)));
    }

    private void addAll(List<Field> fields, List<String> parent, int depth, int level) {
        List<String> stored = storedNames(fields);
        for (int i = 0; i < fields.size(); i++) {
            add(stored.get(i), fields.get(i).type(), parent, depth, level);
        }
    }

    private void add(String name, Type declared, List<String> parent, int depth, int level) {
        Type type = declared.storageType();
        List<String> path = below(parent, name);
        boolean isOptional = Column.of(declared) instanceof NullableColumn;
        FieldRepetitionType repetition = isOptional ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED;
        int presence = level + (isOptional ? 1 : 0);
        if (type.bare() instanceof TupleType tuple) {
            addField(group(name, repetition, tuple.elements().size()));
            addAll(tuple.fields(), path, depth, presence);
        } else if (type instanceof MapType map && layout == PartLayout.ICEBERG) {
            addField(group(name, FieldRepetitionType.REQUIRED, 1).setConverted_type(ConvertedType.MAP));
            elements.add(group("key_value", FieldRepetitionType.REPEATED, 2));
            addAll(map.entry().fields(), below(path, "key_value"), depth + 1, level + 1);
        } else if (type.isContainer()) {
            addField(group(name, FieldRepetitionType.REQUIRED, 1).setConverted_type(ConvertedType.LIST));
            elements.add(group("list", FieldRepetitionType.REPEATED, 1));
            add("element", Types.element(type), below(path, "list"), depth + 1, level + 1);
        } else {
            Leaf leaf = new Leaf(path, PhysicalType.of(type.bare(), layout), depth, presence);
            addField(leaf.storage().describe(name).setRepetition_type(repetition));
            leaves.add(leaf);
        }
    }

    /** The ids follow each other depth first, as in {@link IcebergTypes}. */
    private void addField(SchemaElement element) {
        elements.add(layout == PartLayout.ICEBERG ? element.setField_id(nextId++) : element);
    }

    private static List<String> storedNames(List<Field> fields) {
        return ParquetFieldNames.of(fields.stream().map(Field::name).toList());
    }

    private static SchemaElement group(String name, FieldRepetitionType repetition, int children) {
        return new SchemaElement(name).setRepetition_type(repetition).setNum_children(children);
    }

    private static List<String> below(List<String> parent, String name) {
        return Stream.concat(parent.stream(), Stream.of(name)).toList();
    }
}
