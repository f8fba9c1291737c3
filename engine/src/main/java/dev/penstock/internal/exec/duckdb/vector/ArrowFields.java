package dev.penstock.internal.exec.duckdb.vector;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT8;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** The Arrow fields that DuckDB reads as the types of {@link DuckDbTypes}. */
public final class ArrowFields {
    private ArrowFields() {}

    public static Field of(String name, Type wrapped) {
        Type type = wrapped.storageType() instanceof MapType map ? map.entries() : wrapped.storageType();
        List<Field> children = List.of();
        if (type instanceof ArrayType array) {
            children = List.of(of("element", array.element()));
        } else if (type instanceof TupleType tuple) {
            List<String> names = DuckDbTypes.elementNames(tuple);
            children = IntStream.range(0, names.size())
                    .mapToObj(i -> of(names.get(i), tuple.elements().get(i)))
                    .toList();
        }
        Map<String, String> metadata =
                type.kind() == TypeKind.UUID ? Map.of("ARROW:extension:name", "arrow.uuid") : Map.of();
        return new Field(name, new FieldType(true, arrowType(type), null, metadata), children);
    }

    public static ArrowType arrowType(Type type) {
        return switch (type.kind()) {
            case NOTHING -> arrowType(UINT8);
            case BOOL -> ArrowType.Bool.INSTANCE;
            case INTEGER -> new ArrowType.Int(((IntegerType) type).bits(), ((IntegerType) type).signed());
            case FLOAT ->
                new ArrowType.FloatingPoint(
                        type == FLOAT32 ? FloatingPointPrecision.SINGLE : FloatingPointPrecision.DOUBLE);
            case DECIMAL ->
                new ArrowType.Decimal(((DecimalType) type).storagePrecision(), ((DecimalType) type).scale(), 128);
            case STRING, FIXED_STRING, WIDE_INTEGER, WIDE_DECIMAL -> ArrowType.Utf8.INSTANCE;
            case UUID, IPV6 -> new ArrowType.FixedSizeBinary(16);
            case IPV4 -> arrowType(UINT32);
            case ENUM -> arrowType(((EnumType) type).storage());
            case DATE, DATE32 -> new ArrowType.Date(DateUnit.DAY);
            case DATE_TIME, DATE_TIME64 ->
                new ArrowType.Timestamp(
                        ((ZonedType) type).hasNanoseconds() ? TimeUnit.NANOSECOND : TimeUnit.MICROSECOND, null);
            case INTERVAL -> arrowType(INT64);
            case NULLABLE, LOW_CARDINALITY, SIMPLE_AGGREGATE, AGGREGATE_FUNCTION, JSON, DYNAMIC, VARIANT ->
                arrowType(type.storageType());
            case ARRAY, MAP -> ArrowType.List.INSTANCE;
            case TUPLE -> ArrowType.Struct.INSTANCE;
        };
    }
}
