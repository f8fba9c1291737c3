package dev.penstock.internal.exec.duckdb.vector;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.ParquetFieldNames;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The DuckDB type for each ClickHouse type. DuckDB reads the columns of a part as these types too. */
public final class DuckDbTypes {
    private DuckDbTypes() {}

    public static String of(Type type) {
        return switch (type.kind()) {
            case NOTHING -> "UTINYINT";
            case BOOL -> "BOOLEAN";
            case INTEGER -> integer((IntegerType) type);
            case FLOAT -> type == FLOAT32 ? "FLOAT" : "DOUBLE";
            case DECIMAL ->
                "DECIMAL(" + ((DecimalType) type).storagePrecision() + "," + ((DecimalType) type).scale() + ")";
            case STRING, FIXED_STRING, WIDE_INTEGER, WIDE_DECIMAL -> "VARCHAR";
            case UUID -> "UUID";
            case IPV4 -> "UINTEGER";
            case IPV6 -> "BLOB";
            case ENUM -> of(((EnumType) type).storage());
            case DATE, DATE32 -> "DATE";
            case DATE_TIME, DATE_TIME64 -> ((ZonedType) type).hasNanoseconds() ? "TIMESTAMP_NS" : "TIMESTAMP";
            case INTERVAL -> "BIGINT";
            case NULLABLE, LOW_CARDINALITY, SIMPLE_AGGREGATE, AGGREGATE_FUNCTION, JSON, DYNAMIC, VARIANT ->
                of(type.storageType());
            case ARRAY -> of(((ArrayType) type).element()) + "[]";
            case MAP -> of(((MapType) type).entries());
            case TUPLE -> struct((TupleType) type, DuckDbTypes::of);
        };
    }

    static String struct(TupleType tuple, Function<Type, String> elementType) {
        List<String> names = elementNames(tuple);
        return IntStream.range(0, names.size())
                .mapToObj(i -> quote(names.get(i)) + " "
                        + elementType.apply(tuple.elements().get(i)))
                .collect(joining(", ", "STRUCT(", ")"));
    }

    public static List<String> elementNames(TupleType tuple) {
        return ParquetFieldNames.of(tuple.elementNames());
    }

    public static String quote(String storedName) {
        return '"' + storedName.replace("\"", "\"\"") + '"';
    }

    private static String integer(IntegerType type) {
        return (type.signed() ? "" : "U")
                + switch (type.bits()) {
                    case 8 -> "TINYINT";
                    case 16 -> "SMALLINT";
                    case 32 -> "INTEGER";
                    default -> "BIGINT";
                };
    }
}
