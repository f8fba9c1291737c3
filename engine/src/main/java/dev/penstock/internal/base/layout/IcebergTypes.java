package dev.penstock.internal.base.layout;

import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.iceberg.IcebergField;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The Iceberg type of each column's type. The fields inside a column take the ids that follow the column's own, depth first.
 */
public final class IcebergTypes {
    /** Iceberg has no unsigned integers, so a UInt64 is a decimal of this many digits. */
    public static final int UINT64_DIGITS = 20;

    private final Field column;
    private int nextId;

    private IcebergTypes(Field column, int id) {
        this.column = column;
        this.nextId = id;
    }

    /** Refuses a column that has no form in Iceberg. */
    public static IcebergField of(Field column, int id, String comment) {
        return new IcebergTypes(column, id).field(column, comment);
    }

    /** Refuses columns that have no Iceberg schema. Iceberg names a nested field by its path, and needs those names to differ. */
    public static void check(List<Field> columns) {
        Set<String> paths = new HashSet<>();
        columns.forEach(column -> addPaths(of(column, 0, ""), "", paths));
    }

    private static void addPaths(IcebergField field, String prefix, Set<String> paths) {
        String path = prefix + field.name();
        if (!paths.add(path)) {
            throw new PenstockException(
                    ILLEGAL_COLUMN,
                    "With iceberg = 1, Iceberg would have the name " + SqlQuoting.name(path)
                            + " for two fields. Rename one");
        }
        field.children().forEach(child -> addPaths(child, path + ".", paths));
    }

    /** The number of ids that a column takes. */
    public static int idCount(Field column) {
        IcebergTypes types = new IcebergTypes(column, 0);
        types.field(column, "");
        return types.nextId;
    }

    private IcebergField field(Field field, String comment) {
        int id = nextId++;
        Type type = field.type().bare();
        List<IcebergField> children =
                children(type).stream().map(child -> field(child, "")).toList();
        return new IcebergField(id, field.name(), !field.type().isNullable(), name(type), children, comment);
    }

    private static List<Field> children(Type type) {
        if (type instanceof ArrayType array) {
            return List.of(new Field("element", array.element()));
        }
        if (type instanceof MapType map) {
            return map.entry().fields();
        }
        return type instanceof TupleType tuple ? tuple.fields() : List.of();
    }

    private String name(Type type) {
        return switch (type.kind()) {
            case BOOL -> "boolean";
            case INTEGER -> integer((IntegerType) type);
            case FLOAT -> type == FloatType.FLOAT32 ? "float" : "double";
            // A sum or a cast can exceed the declared precision, but not the stored one.
            case DECIMAL -> decimal(((DecimalType) type).storagePrecision(), ((DecimalType) type).scale());
            case STRING, FIXED_STRING, ENUM -> "string";
            case UUID -> "uuid";
            case IPV4 -> "long";
            case IPV6 -> "binary";
            case DATE, DATE32 -> "date";
            case DATE_TIME, DATE_TIME64 -> timestamp(type);
            case ARRAY -> "list";
            case MAP -> "map";
            case TUPLE -> "struct";
            case WIDE_INTEGER, WIDE_DECIMAL -> throw refusal(type, "Use a Decimal of up to 38 digits, or a String");
            case JSON, DYNAMIC, VARIANT -> throw refusal(type, "Use a String, or a column for each value");
            case AGGREGATE_FUNCTION -> throw refusal(type, "Use SimpleAggregateFunction, or store the final values");
            case NOTHING, INTERVAL, NULLABLE, LOW_CARDINALITY, SIMPLE_AGGREGATE -> throw refusal(type, "Use a number");
        };
    }

    private static String integer(IntegerType type) {
        if (IntegerType.INT32.holds(type)) {
            return "int";
        }
        return IntegerType.INT64.holds(type) ? "long" : decimal(UINT64_DIGITS, 0);
    }

    private static String decimal(int precision, int scale) {
        return "decimal(" + precision + ", " + scale + ")";
    }

    private String timestamp(Type type) {
        if (((ZonedType) type).hasNanoseconds()) {
            throw refusal(type, "Its times end at microseconds. Use DateTime64(6), or an Int64 of nanoseconds");
        }
        return "timestamptz";
    }

    private PenstockException refusal(Type type, String remedy) {
        return new PenstockException(
                ILLEGAL_COLUMN,
                "Column %s cannot be in a table with iceberg = 1, because Iceberg has no type for %s. %s"
                        .formatted(SqlQuoting.name(column.name()), type, remedy));
    }
}
