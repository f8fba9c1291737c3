package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;

import com.google.common.primitives.Ints;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.protobuf.ProtoField.Occurrence;
import dev.penstock.internal.format.protobuf.ProtoFieldType.Message;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Infers table columns from a Protobuf message type. */
public final class ProtobufSchemaInference {
    /** A few messages that use each other can stand for very many fields. */
    private static final int MAXIMUM_FIELDS = 10_000;

    private static final int MAXIMUM_DEPTH = 14;

    /** For a decimal whose schema gives a scale and no precision. */
    private static final int DEFAULT_PRECISION = 38;

    private int fieldCount;

    private ProtobufSchemaInference() {}

    /** Of the message that the indexes after a schema id choose. */
    public static List<Field> of(RegisteredSchema schema, BinaryInput indexes) {
        return new ProtobufSchemaInference()
                .fields(ProtoSchema.of(schema).message(ProtobufConfluentDecoder.indexes(indexes)), 0);
    }

    /** Of the message that {@code format_schema} names. */
    public static List<Field> of(Settings settings, SchemaSources schemas) {
        return new ProtobufSchemaInference().fields(new ProtoSchemaLoader(settings, schemas).message(), 0);
    }

    /** Empty if no column can hold the field. */
    static Optional<Type> ofField(ProtoField field) {
        try {
            return new ProtobufSchemaInference().column(field, 0);
        } catch (PenstockException e) {
            return Optional.empty();
        }
    }

    /** A message without fields has no type that could hold it, and is left out. */
    private List<Field> fields(Message message, int depth) {
        List<Field> fields = new ArrayList<>();
        for (ProtoField field : message.fields()) {
            column(field, depth).ifPresent(type -> fields.add(new Field(field.name(), type)));
        }
        return fields;
    }

    private Optional<Type> column(ProtoField field, int depth) {
        if (field.type() instanceof Message entry
                && entry.isMapEntry()
                && field.isRepeated()
                && entry.fields().size() == 2) {
            return value(entry.fields().get(0), depth)
                    .flatMap(key -> value(entry.fields().get(1), depth + 1).map(value -> new MapType(key, value)));
        }
        if (field.isRepeated()) {
            return value(field, depth + 1).map(ArrayType::new);
        }
        boolean mayBeUnset = field.occurrence() == Occurrence.OPTIONAL && field.defaultValue() == null;
        return value(field, depth).map(type -> mayBeUnset && !type.isContainer() ? type.nullable() : type);
    }

    private Optional<Type> value(ProtoField field, int depth) {
        if (depth > MAXIMUM_DEPTH || ++fieldCount > MAXIMUM_FIELDS) {
            throw refusal(field, "contains itself, or nests too much");
        }
        ProtoFieldType type = WellKnownType.wrapped(field.type()).orElse(field).type();
        if (type instanceof ProtoScalar scalar) {
            return Optional.of(scalar.columnType());
        }
        if (type instanceof ProtoFieldType.Enumeration) {
            return Optional.of(SimpleType.STRING);
        }
        if (!(type instanceof Message message)) {
            throw refusal(field, "is of " + type);
        }
        return WellKnownType.of(type).flatMap(known -> wellKnown(known, field)).or(() -> tuple(message, depth));
    }

    /** Money stays a tuple, which keeps its currency. */
    private static Optional<Type> wellKnown(WellKnownType known, ProtoField field) {
        return switch (known) {
            case TIMESTAMP, DATE_TIME -> Optional.of(new DateTime64Type(9, null));
            case DURATION -> Optional.of(new DecimalType(21, 9));
            case DATE -> Optional.of(SimpleType.DATE32);
            case TIME_OF_DAY -> Optional.of(SimpleType.STRING);
            case CONFLUENT_DECIMAL -> Optional.of(decimal(field));
            case MONEY -> Optional.empty();
        };
    }

    /** Kafka Connect notes a column's precision and scale on the field. Without a scale, only text holds every value. */
    private static Type decimal(ProtoField field) {
        int precision = parameter(field, "precision").orElse(DEFAULT_PRECISION);
        int scale = parameter(field, "scale").orElse(-1);
        return scale >= 0 && scale <= precision && precision >= 1 && precision <= DecimalType.WIDE_PRECISION
                ? new DecimalType(precision, scale)
                : SimpleType.STRING;
    }

    private static Optional<Integer> parameter(ProtoField field, String key) {
        return ProtoOption.find(field.options(), "confluent.field_meta", "params")
                .filter(entry -> ProtoOption.text(entry.fields(), "key").equals(Optional.of(key)))
                .findFirst()
                .flatMap(entry -> ProtoOption.text(entry.fields(), "value"))
                .map(Ints::tryParse);
    }

    private Optional<Type> tuple(Message message, int depth) {
        List<Field> fields = fields(message, depth + 1);
        return fields.isEmpty() ? Optional.empty() : Optional.of(TupleType.of(fields));
    }

    private static PenstockException refusal(ProtoField field, String reason) {
        return new PenstockException(
                CANNOT_EXTRACT_TABLE_STRUCTURE,
                "The columns cannot be inferred, because in the Protobuf schema field %s %s. Give the structure"
                        .formatted(SqlQuoting.name(field.name()), reason));
    }
}
