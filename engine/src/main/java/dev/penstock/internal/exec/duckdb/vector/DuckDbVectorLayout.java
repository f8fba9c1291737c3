package dev.penstock.internal.exec.duckdb.vector;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;

import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.util.UUID;
import org.duckdb.PenstockBindings.LogicalType;

/** How DuckDB's own vectors hold the types of {@link DuckDbTypes}, as its C API documents it. */
public final class DuckDbVectorLayout {
    /** A string is its length in four bytes. Then come its bytes, or else its first four bytes and a pointer to all. */
    static final int STRING_BYTES = 16;

    static final int LONGEST_INLINE_STRING = 12;

    /** A list is the index of its first element in the child vector, and its length, in eight bytes each. */
    static final int LIST_ENTRY_BYTES = 16;

    private DuckDbVectorLayout() {}

    public static LogicalType logicalType(Type wrapped) {
        Type type = Types.valueType(wrapped);
        if (type instanceof TupleType tuple) {
            return LogicalType.struct(
                    DuckDbTypes.elementNames(tuple),
                    tuple.elements().stream()
                            .map(DuckDbVectorLayout::logicalType)
                            .toList());
        }
        if (type instanceof DecimalType decimal && !decimal.isWide()) {
            return LogicalType.decimal(decimal.storagePrecision(), decimal.scale());
        }
        return type.isArrayOrMap()
                ? LogicalType.list(logicalType(Types.element(type)))
                : LogicalType.named(DuckDbTypes.of(type));
    }

    /** The bytes of one row. A struct has none, since its values lie in its children. */
    static int width(Type type) {
        return switch (type.kind()) {
            case TUPLE -> 0;
            case NOTHING, BOOL -> Byte.BYTES;
            case INTEGER -> ((IntegerType) type).bits() / Byte.SIZE;
            case ENUM -> width(((EnumType) type).storage());
            case IPV4, DATE, DATE32 -> Integer.BYTES;
            case DATE_TIME, DATE_TIME64, INTERVAL -> Long.BYTES;
            case FLOAT -> type == FLOAT32 ? Float.BYTES : Double.BYTES;
            case DECIMAL ->
                switch (((DecimalType) type).storagePrecision()) {
                    case 9 -> Integer.BYTES;
                    case 18 -> Long.BYTES;
                    default -> 2 * Long.BYTES;
                };
            case UUID -> 2 * Long.BYTES;
            case STRING, FIXED_STRING, WIDE_INTEGER, WIDE_DECIMAL, IPV6 -> STRING_BYTES;
            case ARRAY, MAP -> LIST_ENTRY_BYTES;
            case NULLABLE, LOW_CARDINALITY, SIMPLE_AGGREGATE, AGGREGATE_FUNCTION, JSON, DYNAMIC, VARIANT ->
                width(Types.valueType(type));
        };
    }

    static boolean isUnsigned(Type type) {
        return type == SimpleType.IPV4 || (type instanceof IntegerType integer && !integer.signed());
    }

    /** DuckDB flips the top bit of a UUID, so that UUIDs sort as signed numbers. */
    static long flippedHighBits(Type type) {
        return type == SimpleType.UUID ? Long.MIN_VALUE : 0;
    }
}
