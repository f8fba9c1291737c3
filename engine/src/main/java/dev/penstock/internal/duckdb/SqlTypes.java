package dev.penstock.internal.duckdb;

import static dev.penstock.internal.type.FloatType.FLOAT32;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.DecimalType;
import dev.penstock.internal.type.EnumType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.ZonedType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** How DuckDB, and so Parquet, holds each of ClickHouse's types. Stored parts depend on every choice here. */
final class SqlTypes {
    /** Columns that DuckDB's Parquet reader adds by itself. */
    private static final Set<String> RESERVED_NAMES = Set.of("filename", "file_index", "file_row_number");

    private SqlTypes() {}

    static String of(Type type) {
        return switch (type.kind()) {
            case NOTHING -> "UTINYINT";
            case BOOL -> "BOOLEAN";
            case INTEGER -> integer((IntegerType) type);
            case FLOAT -> type == FLOAT32 ? "FLOAT" : "DOUBLE";
            case DECIMAL ->
                "DECIMAL(" + ((DecimalType) type).storagePrecision() + "," + ((DecimalType) type).scale() + ")";
            case STRING, FIXED_STRING, WIDE_INTEGER -> "VARCHAR";
            case UUID -> "UUID";
            case IPV4 -> "UINTEGER";
            case IPV6 -> "BLOB";
            case ENUM -> of(((EnumType) type).storage());
            case DATE, DATE32 -> "DATE";
            case DATE_TIME, DATE_TIME64 -> hasNanoseconds((ZonedType) type) ? "TIMESTAMP_NS" : "TIMESTAMP";
            case INTERVAL -> "BIGINT";
            case NULLABLE, LOW_CARDINALITY, SIMPLE_AGGREGATE, AGGREGATE_FUNCTION -> of(type.held());
            case ARRAY -> of(((ArrayType) type).element()) + "[]";
            case MAP -> of(((MapType) type).entries());
            case TUPLE -> struct((TupleType) type, SqlTypes::of);
        };
    }

    static String struct(TupleType tuple, Function<Type, String> elementType) {
        List<String> names = elementNames(tuple);
        return IntStream.range(0, names.size())
                .mapToObj(i -> quote(names.get(i)) + " "
                        + elementType.apply(tuple.elements().get(i)))
                .collect(joining(", ", "STRUCT(", ")"));
    }

    static boolean hasNanoseconds(ZonedType type) {
        return type.scale() > 6;
    }

    /** How many of DuckDB's microseconds or nanoseconds make one tick of the type. */
    static long unitsPerTick(ZonedType type) {
        return (hasNanoseconds(type) ? 1_000_000_000 : 1_000_000) / type.ticksPerSecond();
    }

    static List<String> elementNames(TupleType tuple) {
        return storedNames(tuple.elementNames());
    }

    /** The users' names, with underscores after any that DuckDB, which ignores case, would take for another. */
    static List<String> storedNames(List<String> names) {
        Set<String> taken = new HashSet<>(RESERVED_NAMES);
        List<String> stored = new ArrayList<>();
        for (String name : names) {
            String candidate = name.replaceAll("\\p{Cntrl}", "_");
            while (!taken.add(candidate.toLowerCase(Locale.ROOT))) {
                candidate += "_";
            }
            stored.add(candidate);
        }
        return stored;
    }

    static String quote(String storedName) {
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
