package dev.penstock;

import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static java.util.stream.Collectors.joining;

import com.google.common.net.InetAddresses;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.function.cast.BoxedNumberConversions;
import dev.penstock.spi.SqlQuoting;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts the engine's values to Java objects for {@link Row}, and Java objects to the text of query parameters. */
final class JavaValues {
    private JavaValues() {}

    /** The value is boxed as {@link Column} describes. */
    static @Nullable Object of(Type declared, @Nullable Object value) {
        Type type = declared.bare();
        if (value == null) {
            return null;
        }
        return switch (type.kind()) {
            case BOOL -> (Long) value != 0;
            case INTEGER -> integer((IntegerType) type, (Long) value);
            case WIDE_INTEGER -> UnscaledValues.of(type, value);
            case FLOAT -> type == FloatType.FLOAT32 ? (Object) ((Double) value).floatValue() : value;
            case DECIMAL, WIDE_DECIMAL -> new BigDecimal(UnscaledValues.of(type, value), ((DecimalType) type).scale());
            case STRING, FIXED_STRING -> value.toString();
            case ENUM ->
                ((EnumType) type)
                        .elements().stream()
                                .filter(element -> element.value() == (Long) value)
                                .findFirst()
                                .orElseThrow()
                                .name();
            case UUID ->
                new UUID(((BigInteger) value).shiftRight(Long.SIZE).longValue(), ((BigInteger) value).longValue());
            case IPV4 -> InetAddresses.fromInteger(((Long) value).intValue());
            case IPV6 -> address((BigInteger) value);
            case DATE, DATE32 -> LocalDate.ofEpochDay((Long) value);
            case DATE_TIME, DATE_TIME64 -> time((ZonedType) type, (Long) value);
            case ARRAY ->
                ((List<?>) value)
                        .stream()
                                .map(element -> of(((ArrayType) type).element(), element))
                                .toList();
            case TUPLE ->
                IntStream.range(0, ((List<?>) value).size())
                        .mapToObj(i -> of(((TupleType) type).elements().get(i), ((List<?>) value).get(i)))
                        .toList();
            case MAP -> map((MapType) type, (List<?>) value);
            case JSON -> ValuePrinters.plain(type).printBoxed(type, value).toString();
            case DYNAMIC, VARIANT -> dynamic((Bytes) value);
            case INTERVAL -> value;
            default ->
                throw new PenstockException(
                        NOT_IMPLEMENTED, "A value of " + type + " has no class in Java. Finalize it in the query");
        };
    }

    private static @Nullable Object dynamic(Bytes value) {
        if (value.equals(DynamicValues.NULL)) {
            return null;
        }
        Type type = DynamicValues.typeOf(value);
        return of(type, DynamicValues.unpack(type, value).get(0));
    }

    private static Object integer(IntegerType type, long value) {
        if (type == IntegerType.UINT64) {
            return type.numberOf(value);
        }
        return type.maximum().bitLength() < Integer.SIZE ? (Object) (int) value : (Object) value;
    }

    /**
     * Always gives an Inet6Address. InetAddress.getByAddress would turn an IPv4-mapped address into an Inet4Address.
     */
    private static Inet6Address address(BigInteger bits) {
        try {
            return Inet6Address.getByAddress(null, BoxedNumberConversions.inMemory(SimpleType.IPV6, bits), -1);
        } catch (UnknownHostException e) {
            throw new AssertionError(e);
        }
    }

    private static ZonedDateTime time(ZonedType type, long ticks) {
        long perSecond = type.ticksPerSecond();
        return Instant.ofEpochSecond(ticks / perSecond, ticks % perSecond * (1_000_000_000 / perSecond))
                .atZone(type.zone());
    }

    private static Map<@Nullable Object, @Nullable Object> map(MapType type, List<?> pairs) {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (Object pair : pairs) {
            Object key = of(type.key(), ((List<?>) pair).get(0));
            if (!map.containsKey(key)) {
                map.put(key, of(type.value(), ((List<?>) pair).get(1)));
            }
        }
        return Collections.unmodifiableMap(map);
    }

    /** Writes a parameter as a TabSeparated value: a string has quotes only inside an array, a tuple or a map. */
    static String parameter(@Nullable Object value) {
        String literal = literal(value);
        return value == null ? "\\N" : literal.startsWith("'") ? literal.substring(1, literal.length() - 1) : literal;
    }

    private static String literal(@Nullable Object value) {
        if (value == null) {
            return "NULL";
        } else if (value instanceof Number || value instanceof Boolean) {
            return value.toString();
        } else if (value instanceof byte[] bytes) {
            return "'" + HexFormat.of().withPrefix("\\x").formatHex(bytes) + "'";
        } else if (value instanceof Collection<?> array) {
            return array.stream().map(JavaValues::literal).collect(joining(",", "[", "]"));
        } else if (value instanceof Object[] tuple) {
            return Arrays.stream(tuple).map(JavaValues::literal).collect(joining(",", "(", ")"));
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> literal(entry.getKey()) + ":" + literal(entry.getValue()))
                    .collect(joining(",", "{", "}"));
        }
        return SqlQuoting.string(text(value));
    }

    private static String text(Object value) {
        if (value instanceof CharSequence || value instanceof UUID || value instanceof LocalDate) {
            return value.toString();
        } else if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        } else if (value instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)) {
            return Instant.from(time).toString();
        } else if (value instanceof InetAddress address) {
            return InetAddresses.toAddrString(address);
        }
        throw new IllegalArgumentException(
                "A parameter cannot be a " + value.getClass().getName());
    }
}
