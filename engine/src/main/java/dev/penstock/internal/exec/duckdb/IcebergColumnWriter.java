package dev.penstock.internal.exec.duckdb;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.layout.IcebergTypes;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.exec.duckdb.vector.DuckDbLiterals;
import dev.penstock.internal.exec.duckdb.vector.DuckDbTypes;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Writes the SQL that turns a column of a part in Iceberg's layout into the type that {@link DuckDbTypes} names. */
record IcebergColumnWriter(JavaInputs inputs) {
    /** DuckDB's own cast divides 128-bit numbers, which takes many times as long as reading the column. */
    private static final KernelCall DECIMAL_TO_UINT64 = KernelCall.of(
            IntegerType.UINT64,
            input -> input.bits128(0).lows(),
            List.of(Variable.fresh(new DecimalType(IcebergTypes.UINT64_DIGITS, 0))));

    /** The least number that a DECIMAL(18, 0), which DuckDB keeps in 64 bits, cannot hold. */
    private static final long NARROW_DECIMAL_END = 1_000_000_000_000_000_000L;

    String write(String column, Type type, Optional<ScanStatistics> bounds) {
        // Unlike the kernel, casts pass the bounds on, and let filters into the scan.
        if (type.bare() == IntegerType.UINT64
                && bounds.filter(known -> Long.compareUnsigned(known.greatest(), NARROW_DECIMAL_END) < 0)
                        .isPresent()) {
            return "TRY_CAST(TRY_CAST(" + column + " AS DECIMAL(18, 0)) AS UBIGINT)";
        }
        return write(column, type, 0);
    }

    /** Returns the SQL unchanged if DuckDB reads the right type. The depth counts the lambdas around it. */
    private String write(String sql, Type declared, int depth) {
        Type type = declared.bare();
        return switch (type.kind()) {
            case INTEGER, IPV4 -> integer(sql, type);
            // A cast would look up the session's zone for each row.
            case DATE_TIME, DATE_TIME64 -> "make_timestamp(epoch_us(" + sql + "))";
            case ENUM -> number(sql, (EnumType) type);
            case ARRAY -> list(sql, Types.element(type), depth);
            case MAP -> list("map_entries(" + sql + ")", Types.element(type), depth);
            case TUPLE -> struct(sql, (TupleType) type, declared.isNullable(), depth);
            default -> sql;
        };
    }

    private String integer(String sql, Type type) {
        if (type == IntegerType.UINT64) {
            return inputs.callKernel(DECIMAL_TO_UINT64, List.of(sql));
        }
        // Every value fits. DuckDB pushes a filter into the scan only if it cannot fail, as CAST can.
        return type == IntegerType.INT32 || type == IntegerType.INT64
                ? sql
                : "TRY_CAST(" + sql + " AS " + DuckDbTypes.of(type) + ")";
    }

    private static String number(String name, EnumType type) {
        return "map_extract_value(map([%s], CAST([%s] AS %s[])), %s)"
                .formatted(
                        type.elements().stream()
                                .map(element -> DuckDbLiterals.of(SimpleType.STRING, Bytes.of(element.name())))
                                .collect(joining(", ")),
                        type.elements().stream()
                                .map(element -> Integer.toString(element.value()))
                                .collect(joining(", ")),
                        DuckDbTypes.of(type),
                        name);
    }

    private String list(String sql, Type elementType, int depth) {
        String element = "element" + depth;
        String converted = write(element, elementType, depth + 1);
        return converted.equals(element) ? sql : "list_transform(%s, lambda %s: %s)".formatted(sql, element, converted);
    }

    private String struct(String sql, TupleType type, boolean isNullable, int depth) {
        List<String> names = DuckDbTypes.elementNames(type);
        StringJoiner packed = new StringJoiner(", ", "struct_pack(", ")");
        boolean differs = false;
        for (int i = 0; i < names.size(); i++) {
            String element = "struct_extract_at(" + sql + ", " + (i + 1) + ")";
            String converted = write(element, type.elements().get(i), depth);
            differs |= !converted.equals(element);
            packed.add(DuckDbTypes.quote(names.get(i)) + " := " + converted);
        }
        if (!differs) {
            return sql;
        }
        return isNullable ? "CASE WHEN " + sql + " IS NOT NULL THEN " + packed + " END" : packed.toString();
    }
}
