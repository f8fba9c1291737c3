package dev.penstock.internal.format.arrow;

import com.google.common.base.Strings;
import com.google.common.base.Utf8;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.message.MessageResult;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Infers columns from the schema that an Arrow stream or file starts with. */
public final class ArrowSchemaInference {

    private ArrowSchemaInference() {}

    public static List<Field> of(InputStream data) throws IOException {
        // A schema has no body, so no memory is needed.
        try (BufferAllocator allocator = new RootAllocator(0)) {
            MessageResult first = new ArrowMessageReader(data, allocator).readNext();
            return fields(MessageSerializer.deserializeSchema(
                            Objects.requireNonNull(first).getMessage())
                    .getFields());
        } catch (PenstockException e) {
            throw e;
        } catch (RuntimeException e) {
            // Arrow's library meets damage with whichever exception comes to hand.
            throw new IOException("it does not start with a schema of Arrow", e);
        }
    }

    private static List<Field> fields(List<org.apache.arrow.vector.types.pojo.Field> fields) {
        return fields.stream()
                .map(field -> new Field(Objects.requireNonNullElse(field.getName(), ""), type(field)))
                .toList();
    }

    private static Type type(org.apache.arrow.vector.types.pojo.Field field) {
        Type type = "arrow.uuid".equals(field.getMetadata().get("ARROW:extension:name"))
                ? SimpleType.UUID
                : value(field.getType(), fields(field.getChildren()))
                        .orElseThrow(() -> new PenstockException(
                                ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                                "Arrow's field %s has the type %s, which cannot be read. Give a structure without it"
                                        .formatted(SqlQuoting.name(String.valueOf(field.getName())), field.getType())));
        return field.isNullable() && !type.isContainer() ? type.nullable() : type;
    }

    private static Optional<Type> value(ArrowType type, List<Field> children) {
        if (type instanceof ArrowType.Int integer) {
            return Optional.of(IntegerType.of(integer.getBitWidth(), integer.getIsSigned()));
        } else if (type instanceof ArrowType.FloatingPoint number) {
            return Optional.of(
                    number.getPrecision() == FloatingPointPrecision.DOUBLE ? FloatType.FLOAT64 : FloatType.FLOAT32);
        } else if (type instanceof ArrowType.Decimal decimal) {
            return Optional.of(new DecimalType(decimal.getPrecision(), decimal.getScale()));
        } else if (type instanceof ArrowType.FixedSizeBinary bytes) {
            return Optional.of(new FixedStringType(bytes.getByteWidth()));
        } else if (type instanceof ArrowType.Timestamp time) {
            return Optional.of(new DateTime64Type(
                    ArrowScalarReaders.scale(time),
                    Strings.isNullOrEmpty(time.getTimezone()) ? null : ArrowScalarReaders.zone(time)));
        }
        return Optional.ofNullable(
                switch (type.getTypeID()) {
                    case Bool -> SimpleType.BOOL;
                    case Null, Utf8, LargeUtf8, Utf8View, Binary, LargeBinary, BinaryView -> SimpleType.STRING;
                    case Date -> SimpleType.DATE32;
                    case Duration -> IntegerType.INT64;
                    case List, LargeList, FixedSizeList ->
                        new ArrayType(children.get(0).type());
                    case Struct -> TupleType.of(children);
                    case Map -> {
                        List<Type> entry = ((TupleType) children.get(0).type()).elements();
                        yield new MapType(entry.get(0).bare(), entry.get(1));
                    }
                    default -> null;
                });
    }
}
