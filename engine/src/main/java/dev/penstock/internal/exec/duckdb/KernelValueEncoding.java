package dev.penstock.internal.exec.duckdb;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.duckdb.DuckDBColumnType;
import org.jspecify.annotations.Nullable;

/**
 * Encodes values on their way between DuckDB and kernels. DuckDB's Java functions support few types, so other scalars
 * are passed as numbers or text, and containers as JSON whose leaves are all strings.
 */
final class KernelValueEncoding {
    private static final ObjectMapper JSON = new ObjectMapper();

    private KernelValueEncoding() {}

    static DuckDBColumnType of(Type type) {
        return switch (type.kind()) {
            case INTEGER -> type == UINT64 ? DuckDBColumnType.UBIGINT : DuckDBColumnType.BIGINT;
            case NOTHING, BOOL, IPV4, ENUM, INTERVAL, DATE, DATE32, DATE_TIME, DATE_TIME64 -> DuckDBColumnType.BIGINT;
            case FLOAT -> DuckDBColumnType.DOUBLE;
            case DECIMAL, STRING, FIXED_STRING, WIDE_INTEGER, UUID, IPV6, ARRAY, MAP, TUPLE -> DuckDBColumnType.VARCHAR;
            case NULLABLE, LOW_CARDINALITY, SIMPLE_AGGREGATE, AGGREGATE_FUNCTION -> of(type.storageType());
        };
    }

    static String encodeInSql(Type wrapped, String sql) {
        Type type = wrapped.storageType();
        String carried = switch (type.kind()) {
            case DATE, DATE32 -> "(" + sql + " - DATE '1970-01-01')";
            case DATE_TIME, DATE_TIME64 ->
                "(%s(%s) // %s)"
                        .formatted(
                                ((ZonedType) type).hasNanoseconds() ? "epoch_ns" : "epoch_us",
                                sql,
                                ((ZonedType) type).unitsPerTick());
            case IPV6 -> "hex(" + sql + ")";
            case ARRAY, MAP, TUPLE ->
                "to_json(" + mapLeaves(type, sql, (leaf, value) -> "CAST(" + encodeInSql(leaf, value) + " AS VARCHAR)")
                        + ")";
            default -> sql;
        };
        return "CAST(" + carried + " AS " + of(type).name() + ")";
    }

    static String decodeInSql(Type wrapped, String sql) {
        Type type = wrapped.storageType();
        String carried = "CAST(" + sql + " AS " + of(type).name() + ")";
        String value = switch (type.kind()) {
            case DATE, DATE32 -> "DATE '1970-01-01' + CAST(" + carried + " AS INTEGER)";
            case DATE_TIME, DATE_TIME64 ->
                "%s(%s * %s)"
                        .formatted(
                                ((ZonedType) type).hasNanoseconds() ? "make_timestamp_ns" : "make_timestamp",
                                carried,
                                ((ZonedType) type).unitsPerTick());
            case IPV6 -> "unhex(" + carried + ")";
            case ARRAY, MAP, TUPLE ->
                mapLeaves(
                        type,
                        "CAST(CAST(" + carried + " AS JSON) AS " + withTextLeaves(type) + ")",
                        KernelValueEncoding::decodeInSql);
            default -> carried;
        };
        return "CAST(" + value + " AS " + SqlTypes.of(type) + ")";
    }

    static String toText(Type wrapped, Object value) {
        Type type = wrapped.storageType();
        return switch (type.kind()) {
            case INTEGER -> ((IntegerType) type).numberOf((Long) value).toString();
            case DECIMAL -> new BigDecimal((BigInteger) value, ((DecimalType) type).scale()).toPlainString();
            case STRING, FIXED_STRING, WIDE_INTEGER -> InvalidUtf8Escapes.toText((Bytes) value);
            case UUID -> new UUID(high(value), ((BigInteger) value).longValue()).toString();
            case IPV6 ->
                HexFormat.of().toHexDigits(high(value)) + HexFormat.of().toHexDigits(((BigInteger) value).longValue());
            case ARRAY, MAP, TUPLE -> toJson(type, value).toString();
            default -> value.toString();
        };
    }

    static Object fromText(Type wrapped, String text) {
        Type type = wrapped.storageType();
        return switch (type.kind()) {
            case FLOAT -> Double.valueOf(text.replace("inf", "Infinity").replace("nan", "NaN"));
            case DECIMAL ->
                new BigDecimal(text)
                        .setScale(((DecimalType) type).scale(), RoundingMode.UNNECESSARY)
                        .unscaledValue();
            case STRING, FIXED_STRING, WIDE_INTEGER -> InvalidUtf8Escapes.fromText(text);
            case UUID, IPV6 -> new BigInteger(HexFormat.of().parseHex(text.replace("-", "")));
            case ARRAY, MAP, TUPLE -> requireNonNull(fromJson(type, parseJson(text)));
            default -> (Object) (type == UINT64 ? Long.parseUnsignedLong(text) : Long.parseLong(text));
        };
    }

    private static long high(Object wide) {
        return ((BigInteger) wide).shiftRight(Long.SIZE).longValue();
    }

    private static String mapLeaves(Type wrapped, String sql, BiFunction<Type, String, String> leaf) {
        Type type = wrapped.storageType();
        if (!type.isContainer()) {
            return leaf.apply(type, sql);
        }
        String parameter = TermWriter.name(Variable.fresh(type));
        if (type instanceof TupleType tuple) {
            List<String> names = SqlTypes.elementNames(tuple);
            String elements = IntStream.range(0, names.size())
                    .mapToObj(i -> SqlTypes.quote(names.get(i)) + " := "
                            + mapLeaves(
                                    tuple.elements().get(i),
                                    "struct_extract_at(" + parameter + ", " + (i + 1) + ")",
                                    leaf))
                    .collect(joining(", "));
            return "invoke(lambda %1$s: CASE WHEN %1$s IS NOT NULL THEN struct_pack(%2$s) END, %3$s)"
                    .formatted(parameter, elements, sql);
        }
        return "list_transform(%s, lambda %s: %s)"
                .formatted(sql, parameter, mapLeaves(Types.element(type), parameter, leaf));
    }

    private static String withTextLeaves(Type wrapped) {
        Type type = wrapped.storageType();
        if (type instanceof TupleType tuple) {
            return SqlTypes.struct(tuple, KernelValueEncoding::withTextLeaves);
        }
        return type.isContainer() ? withTextLeaves(Types.element(type)) + "[]" : "VARCHAR";
    }

    private static JsonNode toJson(Type wrapped, @Nullable Object value) {
        Type type = wrapped.storageType();
        JsonNodeFactory nodes = JSON.getNodeFactory();
        if (!(value instanceof List<?> values)) {
            return value == null ? nodes.nullNode() : nodes.textNode(toText(type, value));
        }
        if (type instanceof TupleType tuple) {
            List<String> names = SqlTypes.elementNames(tuple);
            ObjectNode object = nodes.objectNode();
            for (int i = 0; i < names.size(); i++) {
                object.set(names.get(i), toJson(tuple.elements().get(i), values.get(i)));
            }
            return object;
        }
        return nodes.arrayNode()
                .addAll(values.stream()
                        .map(element -> toJson(Types.element(type), element))
                        .toList());
    }

    private static @Nullable Object fromJson(Type wrapped, JsonNode node) {
        Type type = wrapped.storageType();
        if (node.isNull()) {
            return DefaultValues.of(wrapped);
        }
        if (!type.isContainer()) {
            return fromText(type, node.textValue());
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (JsonNode child : node) {
            values.add(fromJson(
                    type instanceof TupleType tuple ? tuple.elements().get(values.size()) : Types.element(type),
                    child));
        }
        return values;
    }

    private static JsonNode parseJson(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
