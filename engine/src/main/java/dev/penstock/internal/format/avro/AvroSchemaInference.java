package dev.penstock.internal.format.avro;

import static dev.penstock.spi.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;

/** Infers table columns from an Avro schema. */
public final class AvroSchemaInference {
    /** A few named types that use each other can stand for very many fields. */
    private static final int MAXIMUM_FIELDS = 10_000;

    private static final int MAXIMUM_DEPTH = 14;

    private int fieldCount;

    private AvroSchemaInference() {}

    /** From the header of a container file. */
    public static List<Field> ofFile(BinaryInput start) {
        return of(new RegisteredSchema(
                "AVRO", AvroFileHeader.read(start, new AvroItemCounts()).schema(), Map.of()));
    }

    public static List<Field> of(RegisteredSchema schema) {
        List<Schema> branches = AvroSchemas.branches(AvroSchemas.parse(schema)).stream()
                .filter(branch -> !branch.isNullable())
                .toList();
        if (branches.isEmpty()) {
            throw refusal("the row", "is no record");
        }
        return new AvroSchemaInference().merged(branches);
    }

    /** The type for a field that older messages lack. Empty if no column can hold the field. */
    static Optional<Type> ofLaterField(Schema.Field field) {
        try {
            Type type = new AvroSchemaInference().type(field.schema(), field.name(), 1);
            return Optional.of(type.isContainer() ? type : type.nullable());
        } catch (PenstockException e) {
            return Optional.empty();
        }
    }

    /**
     * The fields of all the records of a union. One that some records lack is Nullable, and one whose type differs
     * between them gets a column for each.
     */
    private List<Field> merged(List<Schema> records) {
        Map<String, Map<String, Type>> typesByField = new LinkedHashMap<>();
        boolean namesRepeat = records.stream().map(Schema::getName).distinct().count() < records.size();
        for (Schema record : records) {
            if (record.getType() != Schema.Type.RECORD) {
                throw refusal("the row", "is no record");
            }
            for (Schema.Field field : record.getFields()) {
                typesByField
                        .computeIfAbsent(field.name(), unused -> new LinkedHashMap<>())
                        .put(
                                namesRepeat ? record.getFullName() : record.getName(),
                                type(field.schema(), "field " + SqlQuoting.name(field.name()), 1));
            }
        }
        List<Field> fields = new ArrayList<>();
        typesByField.forEach((name, types) -> {
            Type first = types.values().iterator().next();
            if (types.size() == records.size() && types.values().stream().allMatch(first::equals)) {
                fields.add(new Field(name, first));
            } else if (types.values().stream().map(Type::nullable).allMatch(first.nullable()::equals)) {
                fields.add(new Field(name, first.nullable()));
            } else {
                types.forEach((record, type) -> fields.add(new Field(record + "." + name, type.nullable())));
            }
        });
        return fields;
    }

    private Type type(Schema schema, String place, int depth) {
        if (depth > MAXIMUM_DEPTH || ++fieldCount > MAXIMUM_FIELDS) {
            throw refusal(place, "contains itself, or nests too much");
        }
        String logicalType = AvroSchemas.logicalType(schema);
        return switch (schema.getType()) {
            case NULL -> SimpleType.STRING.nullable();
            case BOOLEAN -> SimpleType.BOOL;
            case INT -> logicalType.equals("date") ? SimpleType.DATE32 : IntegerType.INT32;
            case LONG ->
                switch (logicalType) {
                    case "timestamp-millis", "local-timestamp-millis" -> new DateTime64Type(3, null);
                    case "timestamp-micros", "local-timestamp-micros" -> new DateTime64Type(6, null);
                    case "timestamp-nanos", "local-timestamp-nanos" -> new DateTime64Type(9, null);
                    default -> IntegerType.INT64;
                };
            case FLOAT -> FloatType.FLOAT32;
            case DOUBLE -> FloatType.FLOAT64;
            case STRING -> logicalType.equals("uuid") ? SimpleType.UUID : SimpleType.STRING;
            case ENUM -> SimpleType.STRING;
            case BYTES, FIXED -> logicalType.equals("decimal") ? decimal(schema, place) : SimpleType.STRING;
            case ARRAY -> new ArrayType(type(schema.getElementType(), place, depth + 1));
            case MAP -> new MapType(SimpleType.STRING, type(schema.getValueType(), place, depth + 1));
            case RECORD -> record(schema, place, depth);
            case UNION -> union(schema, place, depth);
        };
    }

    private static Type decimal(Schema schema, String place) {
        if (!(schema.getObjectProp("precision") instanceof Integer precision)
                || precision > DecimalType.WIDE_PRECISION) {
            throw refusal(place, "is a decimal of more than " + DecimalType.WIDE_PRECISION + " digits");
        }
        return new DecimalType(precision, schema.getObjectProp("scale") instanceof Integer scale ? scale : 0);
    }

    private Type record(Schema schema, String place, int depth) {
        if (schema.getFields().isEmpty()) {
            throw refusal(place, "has no fields");
        }
        return new TupleType(
                schema.getFields().stream()
                        .map(field -> type(field.schema(), "field " + SqlQuoting.name(field.name()), depth + 1))
                        .toList(),
                schema.getFields().stream().map(Schema.Field::name).toList());
    }

    private Type union(Schema schema, String place, int depth) {
        List<Schema> branches = schema.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        if (branches.size() != 1) {
            throw refusal(place, "is a union of several types");
        }
        Type type = type(branches.get(0), place, depth);
        return schema.getTypes().size() > 1 && !type.isContainer() ? type.nullable() : type;
    }

    private static PenstockException refusal(String place, String reason) {
        return new PenstockException(
                CANNOT_EXTRACT_TABLE_STRUCTURE,
                "The columns cannot be inferred, because in the Avro schema " + place + " " + reason
                        + ". Give the structure");
    }
}
