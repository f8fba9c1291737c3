package dev.penstock.internal.format.avro;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.UnknownKey;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Finds the fields of a writer's schema that no column reads. */
final class AvroUnreadFields {
    private AvroUnreadFields() {}

    static List<UnknownKey> of(Schema root, List<InputField> columns) {
        List<Field> fields = columns.stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList();
        return in(root, fields, List.of()).toList();
    }

    /** The recursion follows the columns' types, so it ends even in a schema that contains itself. */
    private static Stream<UnknownKey> in(Schema schema, List<Field> columns, List<String> parent) {
        return records(schema)
                .flatMap(record -> record.getFields().stream()
                        .flatMap(field -> isRead(field, record, columns)
                                ? inTuples(field, columns, parent)
                                : Stream.of(UnknownKey.declared(
                                        parent, field.name(), AvroSchemaInference.ofLaterField(field)))));
    }

    private static Stream<UnknownKey> inTuples(Schema.Field field, List<Field> columns, List<String> parent) {
        return columns.stream()
                .filter(column -> column.name().equals(field.name()))
                .map(column -> UnknownKey.elementsOf(column.type()))
                .filter(elements -> !elements.isEmpty())
                .flatMap(elements -> in(field.schema(), elements, UnknownKey.pathOf(parent, field.name())));
    }

    /** In a union of records, a column's name may start with that of a record. */
    private static boolean isRead(Schema.Field field, Schema record, List<Field> columns) {
        return UnknownKey.isRead(field.name(), columns)
                || Stream.of(record.getName(), record.getFullName())
                        .anyMatch(branch -> UnknownKey.isRead(branch + "." + field.name(), columns));
    }

    private static Stream<Schema> records(Schema schema) {
        return switch (schema.getType()) {
            case RECORD -> Stream.of(schema);
            case UNION -> schema.getTypes().stream().flatMap(AvroUnreadFields::records);
            case ARRAY -> records(schema.getElementType());
            case MAP -> records(schema.getValueType());
            default -> Stream.empty();
        };
    }
}
