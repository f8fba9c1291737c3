package dev.penstock.internal.exec.duckdb.vector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes values as DuckDB literals. This is the only way that a user's text enters the SQL. */
public final class DuckDbLiterals {
    private DuckDbLiterals() {}

    public static String of(Type type, @Nullable Object value) {
        return "CAST(" + (value == null ? "NULL" : uncast(type.bare(), value)) + " AS " + DuckDbTypes.of(type) + ")";
    }

    /** Control characters are always escaped, so that {@code TermSqlWriter} can use them for its placeholders. */
    public static String string(String text) {
        if (text.chars().anyMatch(character -> character < ' ')) {
            return "decode(unhex('" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'))";
        }
        return "'" + text.replace("'", "''") + "'";
    }

    private static String uncast(Type type, Object value) {
        return switch (type.kind()) {
            case NOTHING, BOOL, IPV4, ENUM, INTERVAL -> value.toString();
            case INTEGER -> ((IntegerType) type).numberOf((Long) value).toString();
            case FLOAT -> string(value.toString());
            case DECIMAL -> string(new BigDecimal((BigInteger) value, ((DecimalType) type).scale()).toPlainString());
            case STRING, FIXED_STRING, WIDE_INTEGER, WIDE_DECIMAL -> string(InvalidUtf8Escapes.toText((Bytes) value));
            case UUID -> string(hex((BigInteger) value));
            case IPV6 -> "unhex('" + hex((BigInteger) value) + "')";
            case DATE, DATE32 -> "DATE '1970-01-01' + " + value;
            case DATE_TIME, DATE_TIME64 -> timestamp((ZonedType) type, (Long) value);
            case ARRAY ->
                ((List<?>) value)
                        .stream()
                                .map(element -> of(((ArrayType) type).element(), element))
                                .collect(joining(", ", "[", "]"));
            case MAP -> uncast(((MapType) type).entries(), value);
            case TUPLE -> tuple((TupleType) type, (List<?>) value);
            case NULLABLE, LOW_CARDINALITY, SIMPLE_AGGREGATE, AGGREGATE_FUNCTION, JSON, DYNAMIC, VARIANT ->
                uncast(type.storageType(), value);
        };
    }

    private static String hex(BigInteger bits) {
        return HexFormat.of().toHexDigits(bits.shiftRight(Long.SIZE).longValue())
                + HexFormat.of().toHexDigits(bits.longValue());
    }

    private static String timestamp(ZonedType type, long ticks) {
        return "%s(CAST(%s AS BIGINT) * %s)"
                .formatted(type.hasNanoseconds() ? "make_timestamp_ns" : "make_timestamp", ticks, type.unitsPerTick());
    }

    private static String tuple(TupleType type, List<?> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> of(type.elements().get(i), values.get(i)))
                .collect(joining(", ", "row(", ")"));
    }
}
