package dev.penstock.internal.base.dynamic;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Streams;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.base.type.ZonedType;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a type in a form that needs no SQL parser to read: its family and then its parameters, as {@link
 * LengthPrefixedStrings}. Stored values contain these codes, so none may change.
 */
final class TypeSerializer {
    private static final Map<String, Type> WITHOUT_PARAMETERS = Stream.<Type[]>of(
                    SimpleType.values(),
                    IntegerType.values(),
                    WideIntegerType.values(),
                    FloatType.values(),
                    IntervalType.values())
            .flatMap(Arrays::stream)
            .collect(toMap(Type::toString, type -> type));

    private TypeSerializer() {}

    static Bytes encode(Type type) {
        return switch (type.kind()) {
            case DECIMAL, WIDE_DECIMAL ->
                code("Decimal", ((DecimalType) type).precision(), ((DecimalType) type).scale());
            case FIXED_STRING -> code("FixedString", ((FixedStringType) type).length());
            case DATE_TIME -> code("DateTime", zoneName((ZonedType) type));
            case DATE_TIME64 -> code("DateTime64", ((ZonedType) type).scale(), zoneName((ZonedType) type));
            case ENUM -> {
                List<EnumType.Element> elements = ((EnumType) type).elements();
                yield code(
                        "Enum",
                        ((EnumType) type).storage(),
                        elements.stream().map(EnumType.Element::name).toList(),
                        elements.stream().map(EnumType.Element::value).toList());
            }
            case NULLABLE -> code("Nullable", type.bare());
            case LOW_CARDINALITY -> code("LowCardinality", type.withoutLowCardinality());
            case SIMPLE_AGGREGATE -> encode(type.withoutLowCardinality());
            case ARRAY -> code("Array", ((ArrayType) type).element());
            case MAP -> code("Map", ((MapType) type).key(), ((MapType) type).value());
            case TUPLE -> code("Tuple", ((TupleType) type).elements(), ((TupleType) type).names());
            case DYNAMIC -> code("Dynamic", ((DynamicType) type).maxTypes());
            case VARIANT -> code("Variant", ((VariantType) type).members());
            case JSON -> {
                JsonType json = (JsonType) type;
                yield code(
                        "JSON",
                        json.maxPaths(),
                        json.maxTypes(),
                        json.typedPaths().keySet(),
                        json.typedPaths().values(),
                        json.skippedPaths(),
                        json.skippedPatterns());
            }
            default -> {
                if (!WITHOUT_PARAMETERS.containsKey(type.toString())) {
                    throw PenstockException.unsupported("A value of " + type + " inside a Dynamic, a Variant or JSON");
                }
                yield code(type.toString());
            }
        };
    }

    static Type decode(Bytes code) {
        List<Bytes> parts = list(code, part -> part);
        String family = parts.get(0).toString();
        return switch (family) {
            case "Decimal" -> new DecimalType(number(parts.get(1)), number(parts.get(2)));
            case "FixedString" -> new FixedStringType(number(parts.get(1)));
            case "DateTime" -> new DateTimeType(zone(parts.get(1)));
            case "DateTime64" -> new DateTime64Type(number(parts.get(1)), zone(parts.get(2)));
            case "Enum" ->
                new EnumType(
                        (IntegerType) decode(parts.get(1)),
                        Streams.zip(
                                        list(parts.get(2), Bytes::toString).stream(),
                                        list(parts.get(3), TypeSerializer::number).stream(),
                                        EnumType.Element::new)
                                .toList());
            case "Nullable" -> new NullableType(decode(parts.get(1)));
            case "LowCardinality" -> new LowCardinalityType(decode(parts.get(1)));
            case "Array" -> new ArrayType(decode(parts.get(1)));
            case "Map" -> new MapType(decode(parts.get(1)), decode(parts.get(2)));
            case "Tuple" ->
                new TupleType(list(parts.get(1), TypeSerializer::decode), list(parts.get(2), Bytes::toString));
            case "Dynamic" -> new DynamicType(number(parts.get(1)));
            case "Variant" -> new VariantType(list(parts.get(1), TypeSerializer::decode));
            case "JSON" ->
                new JsonType(
                        number(parts.get(1)),
                        number(parts.get(2)),
                        Streams.zip(
                                        list(parts.get(3), Bytes::toString).stream(),
                                        list(parts.get(4), TypeSerializer::decode).stream(),
                                        Map::entry)
                                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)),
                        Set.copyOf(list(parts.get(5), Bytes::toString)),
                        Set.copyOf(list(parts.get(6), Bytes::toString)));
            default -> requireNonNull(WITHOUT_PARAMETERS.get(family), family);
        };
    }

    private static Bytes code(Object... parts) {
        return part(List.of(parts));
    }

    private static Bytes part(Object part) {
        if (part instanceof Collection<?> list) {
            return new Bytes(LengthPrefixedStrings.join(
                    list.stream().map(TypeSerializer::part).toList()));
        }
        return part instanceof Type type ? encode(type) : Bytes.of(part.toString());
    }

    private static <T> List<T> list(Bytes joined, Function<Bytes, T> reader) {
        return LengthPrefixedStrings.split(joined.array()).stream()
                .map(part -> reader.apply(requireNonNull(part)))
                .toList();
    }

    private static int number(Bytes digits) {
        return Integer.parseInt(digits.toString());
    }

    private static String zoneName(ZonedType time) {
        ZoneId zone = time.declaredZone();
        return zone == null ? "" : zone.getId();
    }

    private static @Nullable ZoneId zone(Bytes name) {
        return name.length() == 0 ? null : ZoneId.of(name.toString());
    }
}
