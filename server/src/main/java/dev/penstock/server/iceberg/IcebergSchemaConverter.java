package dev.penstock.server.iceberg;

import dev.penstock.spi.iceberg.IcebergField;
import dev.penstock.spi.iceberg.IcebergSchema;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The engine's schema of a table, in the classes of Iceberg's library. */
final class IcebergSchemaConverter {
    private IcebergSchemaConverter() {}

    static Schema of(IcebergSchema schema) {
        return new Schema(fields(schema.columns()));
    }

    private static List<Types.NestedField> fields(List<IcebergField> fields) {
        return fields.stream()
                .map(field -> Types.NestedField.builder()
                        .withId(field.id())
                        .withName(field.name())
                        .isOptional(!field.isRequired())
                        .ofType(type(field))
                        .withDoc(field.comment().isEmpty() ? null : field.comment())
                        .build())
                .toList();
    }

    private static Type type(IcebergField field) {
        return switch (field.type()) {
            case "struct" -> Types.StructType.of(fields(field.children()));
            case "list" -> list(field.children().get(0));
            case "map" -> map(field.children().get(0), field.children().get(1));
            default -> Types.fromPrimitiveString(field.type());
        };
    }

    private static Type list(IcebergField element) {
        return element.isRequired()
                ? Types.ListType.ofRequired(element.id(), type(element))
                : Types.ListType.ofOptional(element.id(), type(element));
    }

    private static Type map(IcebergField key, IcebergField value) {
        return value.isRequired()
                ? Types.MapType.ofRequired(key.id(), value.id(), type(key), type(value))
                : Types.MapType.ofOptional(key.id(), value.id(), type(key), type(value));
    }
}
