package dev.penstock.internal.format.binary;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.Field;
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
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.base.type.ZonedType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** ClickHouse's binary encoding of types, which precedes each value of a Dynamic: a code, and then the type's parameters. */
final class BinaryTypes {
    private static final int DATE_TIME_IN_ZONE = 0x12;
    private static final int DATE_TIME64 = 0x13;
    private static final int DATE_TIME64_IN_ZONE = 0x14;
    private static final int FIXED_STRING = 0x16;
    private static final int ENUM8 = 0x17;
    private static final int ENUM16 = 0x18;
    private static final int DECIMAL32 = 0x19;
    private static final int DECIMAL64 = 0x1A;
    private static final int DECIMAL128 = 0x1B;
    private static final int DECIMAL256 = 0x1C;
    private static final int ARRAY = 0x1E;
    private static final int TUPLE = 0x1F;
    private static final int NAMED_TUPLE = 0x20;
    private static final int INTERVAL = 0x22;
    private static final int NULLABLE = 0x23;
    private static final int LOW_CARDINALITY = 0x26;
    private static final int MAP = 0x27;
    private static final int VARIANT = 0x2A;
    private static final int DYNAMIC = 0x2B;
    private static final int JSON = 0x30;
    private static final int JSON_VERSION = 0;

    private static final ImmutableBiMap<Integer, Type> WITHOUT_PARAMETERS = ImmutableBiMap.<Integer, Type>builder()
            .put(0x00, SimpleType.NOTHING)
            .put(0x01, IntegerType.UINT8)
            .put(0x02, IntegerType.UINT16)
            .put(0x03, IntegerType.UINT32)
            .put(0x04, IntegerType.UINT64)
            .put(0x05, WideIntegerType.UINT128)
            .put(0x06, WideIntegerType.UINT256)
            .put(0x07, IntegerType.INT8)
            .put(0x08, IntegerType.INT16)
            .put(0x09, IntegerType.INT32)
            .put(0x0A, IntegerType.INT64)
            .put(0x0B, WideIntegerType.INT128)
            .put(0x0C, WideIntegerType.INT256)
            .put(0x0D, FloatType.FLOAT32)
            .put(0x0E, FloatType.FLOAT64)
            .put(0x0F, SimpleType.DATE)
            .put(0x10, SimpleType.DATE32)
            .put(0x11, DateTimeType.DATE_TIME)
            .put(0x15, SimpleType.STRING)
            .put(0x1D, SimpleType.UUID)
            .put(0x28, SimpleType.IPV4)
            .put(0x29, SimpleType.IPV6)
            .put(0x2D, SimpleType.BOOL)
            .buildOrThrow();

    /** ClickHouse numbers them from the shortest, which is their order here too. */
    private static final List<Type> INTERVAL_UNITS = List.of(IntervalType.values());

    /** Wrappers count as levels here, so this leaves room for the deepest type that SQL can name. */
    private static final int MAXIMUM_DEPTH = 100;

    private BinaryTypes() {}

    static void write(Type type, BinaryOutput output) {
        Integer code = WITHOUT_PARAMETERS.inverse().get(type);
        if (code != null) {
            output.write(code);
            return;
        }
        switch (type.kind()) {
            case DATE_TIME, DATE_TIME64 -> writeTime(type, output);
            case FIXED_STRING -> {
                output.write(FIXED_STRING);
                output.varint(((FixedStringType) type).length());
            }
            case ENUM -> {
                int width = FixedWidthValues.width(type);
                output.write(width == 1 ? ENUM8 : ENUM16);
                writeList(((EnumType) type).elements(), output, element -> {
                    output.string(element.name());
                    output.littleEndian(element.value(), width);
                });
            }
            case DECIMAL, WIDE_DECIMAL -> {
                output.write(decimalCode(type));
                output.write(((DecimalType) type).precision());
                output.write(((DecimalType) type).scale());
            }
            case INTERVAL -> {
                output.write(INTERVAL);
                output.write(INTERVAL_UNITS.indexOf(type));
            }
            case NULLABLE -> writeAround(NULLABLE, output, type.bare());
            case LOW_CARDINALITY -> writeAround(LOW_CARDINALITY, output, type.withoutLowCardinality());
            case SIMPLE_AGGREGATE -> write(type.withoutLowCardinality(), output);
            case ARRAY -> writeAround(ARRAY, output, Types.element(type));
            case MAP -> writeAround(MAP, output, ((MapType) type).key(), ((MapType) type).value());
            case TUPLE -> {
                TupleType tuple = (TupleType) type;
                output.write(tuple.isNamed() ? NAMED_TUPLE : TUPLE);
                writeList(tuple.fields(), output, field -> {
                    if (tuple.isNamed()) {
                        output.string(field.name());
                    }
                    write(field.type(), output);
                });
            }
            case VARIANT -> {
                output.write(VARIANT);
                writeList(((VariantType) type).members(), output, member -> write(member, output));
            }
            case DYNAMIC -> {
                output.write(DYNAMIC);
                output.write(((DynamicType) type).maxTypes());
            }
            case JSON -> writeJson((JsonType) type, output);
            default -> throw new IllegalArgumentException("No Dynamic holds " + type);
        }
    }

    private static int decimalCode(Type type) {
        return DECIMAL32 + Integer.numberOfTrailingZeros(FixedWidthValues.width(type) / Integer.BYTES);
    }

    private static void writeTime(Type type, BinaryOutput output) {
        ZoneId zone = ((ZonedType) type).declaredZone();
        if (type instanceof DateTime64Type precise) {
            output.write(zone == null ? DATE_TIME64 : DATE_TIME64_IN_ZONE);
            output.write(precise.scale());
        } else {
            output.write(DATE_TIME_IN_ZONE);
        }
        if (zone != null) {
            output.string(zone.getId());
        }
    }

    private static void writeJson(JsonType type, BinaryOutput output) {
        output.write(JSON);
        output.write(JSON_VERSION);
        output.varint(type.maxPaths());
        output.write(type.maxTypes());
        writeList(type.typedPaths().entrySet(), output, path -> {
            output.string(path.getKey());
            write(path.getValue(), output);
        });
        writeList(type.skippedPaths(), output, path -> output.string(path));
        writeList(type.skippedPatterns(), output, pattern -> output.string(pattern));
    }

    private static void writeAround(int code, BinaryOutput output, Type... inner) {
        output.write(code);
        Arrays.stream(inner).forEach(type -> write(type, output));
    }

    private static <T> void writeList(Collection<T> items, BinaryOutput output, Consumer<T> writer) {
        output.varint(items.size());
        items.forEach(writer);
    }

    static Type read(BinaryInput input) {
        try {
            return read(input, 0);
        } catch (PenstockException e) {
            throw e instanceof DataException ? e : new DataException(e.errorCode(), e.getMessage());
        } catch (PatternSyntaxException e) {
            throw damaged("a SKIP REGEXP that is no regular expression");
        }
    }

    private static Type read(BinaryInput input, int depth) {
        if (depth == MAXIMUM_DEPTH) {
            throw damaged("more than " + MAXIMUM_DEPTH + " levels");
        }
        Supplier<Type> inner = () -> read(input, depth + 1);
        int code = input.unsignedByte();
        return switch (code) {
            case DATE_TIME_IN_ZONE -> new DateTimeType(ZonedType.zoneNamed(readName(input)));
            case DATE_TIME64 -> new DateTime64Type(input.unsignedByte(), null);
            case DATE_TIME64_IN_ZONE -> new DateTime64Type(input.unsignedByte(), ZonedType.zoneNamed(readName(input)));
            case FIXED_STRING -> new FixedStringType(Ints.saturatedCast(input.varint()));
            case ENUM8, ENUM16 -> readEnum(code == ENUM8 ? IntegerType.INT8 : IntegerType.INT16, input);
            case DECIMAL32, DECIMAL64, DECIMAL128, DECIMAL256 -> {
                Type type = new DecimalType(input.unsignedByte(), input.unsignedByte());
                if (decimalCode(type) != code) {
                    throw damaged("a " + type + " of another width");
                }
                yield type;
            }
            case INTERVAL -> {
                int unit = input.unsignedByte();
                if (unit >= INTERVAL_UNITS.size()) {
                    throw damaged("an interval of the unit " + unit);
                }
                yield INTERVAL_UNITS.get(unit);
            }
            case NULLABLE -> new NullableType(inner.get());
            case LOW_CARDINALITY -> new LowCardinalityType(inner.get());
            case ARRAY -> new ArrayType(inner.get());
            case MAP -> new MapType(inner.get(), inner.get());
            case TUPLE -> new TupleType(readList(input, inner));
            case NAMED_TUPLE -> {
                List<Field> fields = readList(input, () -> new Field(readName(input), inner.get()));
                yield new TupleType(Lists.transform(fields, Field::type), Lists.transform(fields, Field::name));
            }
            case VARIANT -> new VariantType(readList(input, inner));
            case DYNAMIC -> new DynamicType(input.unsignedByte());
            case JSON -> readJson(input, inner);
            default -> {
                Type type = WITHOUT_PARAMETERS.get(code);
                if (type == null) {
                    throw PenstockException.unsupported("A Dynamic whose type has the code 0x%02X".formatted(code));
                }
                yield type;
            }
        };
    }

    private static Type readEnum(IntegerType storage, BinaryInput input) {
        List<EnumType.Element> elements = readList(
                input,
                () -> new EnumType.Element(
                        readName(input), (int) storage.wrap(input.littleEndian(storage.bits() / Byte.SIZE))));
        if (elements.isEmpty()
                || elements.stream().map(EnumType.Element::name).distinct().count() < elements.size()
                || elements.stream().map(EnumType.Element::value).distinct().count() < elements.size()) {
            throw damaged("an Enum that is empty, or has a name or a value twice");
        }
        return new EnumType(storage, elements);
    }

    private static Type readJson(BinaryInput input, Supplier<Type> inner) {
        if (input.unsignedByte() != JSON_VERSION) {
            throw damaged("a JSON of an unknown version");
        }
        int maxPaths = Ints.saturatedCast(input.varint());
        int maxTypes = input.unsignedByte();
        Map<String, Type> typedPaths = new HashMap<>();
        readList(input, () -> new Field(readName(input), inner.get()))
                .forEach(path -> typedPaths.put(path.name(), path.type()));
        return new JsonType(
                maxPaths,
                maxTypes,
                typedPaths,
                Set.copyOf(readList(input, () -> readName(input))),
                Set.copyOf(
                        readList(input, () -> Pattern.compile(readName(input)).pattern())));
    }

    private static <T> List<T> readList(BinaryInput input, Supplier<T> reader) {
        List<T> items = new ArrayList<>();
        for (int left = input.require(input.varint()); left > 0; left--) {
            items.add(reader.get());
        }
        return items;
    }

    private static String readName(BinaryInput input) {
        return input.text(input.varint());
    }

    private static DataException damaged(String fault) {
        return new DataException(INCORRECT_DATA, "The type of a Dynamic's value has " + fault + ". Check the format");
    }
}
