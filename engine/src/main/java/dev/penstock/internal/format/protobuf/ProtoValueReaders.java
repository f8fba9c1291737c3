package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.PROTOBUF_BAD_CAST;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.ConversionViaText;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.NumberAppender;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.input.DecodedSizeLimit;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;

/** Makes the readers of fields that are one value for one slot. A number is the value itself, or a time's seconds. */
record ProtoValueReaders(RowSlots destination) {
    private static final int ADDRESS_BYTES = 16;

    /** Zero of any type, and the empty string. */
    private static final byte[] ZEROS = new byte[Long.BYTES];

    BinaryReader present(ProtoField field, ColumnSlot slot) {
        Type type = slot.type();
        if (field.type() instanceof ProtoFieldType.Message message) {
            BinaryReader fields = WellKnownType.wrapped(message)
                    .map(inner -> wrapper(inner, slot))
                    .or(() -> WellKnownType.of(message).flatMap(new MessageValueReaders(destination, slot)::reader))
                    .orElseThrow(() -> field.mismatch(slot));
            return WireType.enclosed(field, fields);
        }
        if (field.type() instanceof ProtoFieldType.Enumeration constants
                && (type.isText() || type.kind() == TypeKind.ENUM)) {
            return constant(constants, slot);
        }
        ProtoFieldType given = field.type() instanceof ProtoFieldType.Enumeration ? ProtoScalar.INT32 : field.type();
        if (given instanceof ProtoScalar scalar && !type.isContainer()) {
            if (scalar.wireType() == WireType.DELIMITED) {
                return string(scalar, slot);
            }
            if (type.isText()) {
                return printed(scalar, slot);
            }
            if (NumberAppender.takes(type)) {
                return number(scalar, slot);
            }
        }
        throw field.mismatch(slot);
    }

    /** Fills the slot of a field that a message leaves out. */
    BinaryReader absent(ProtoField field, ColumnSlot slot) {
        return slot.declared().isNullable() ? input -> slot.column().append(null) : defaultValue(field, slot);
    }

    static BinaryReader nullOrDefault(ColumnSlot slot) {
        Object value = DefaultValues.of(slot.declared());
        return input -> slot.column().append(value);
    }

    private BinaryReader defaultValue(ProtoField field, ColumnSlot slot) {
        if (field.defaultValue() == null && (field.wireType() == WireType.DELIMITED || field.isGroup())) {
            Object value = DefaultValues.of(slot.type());
            return input -> slot.values().append(value);
        }
        byte[] encoded = encodedDefault(field);
        BinaryReader reader = present(field, slot);
        BinaryInput constant = new BinaryInput();
        return input -> {
            constant.reset(encoded, 0, encoded.length);
            reader.read(constant);
        };
    }

    private byte[] encodedDefault(ProtoField field) {
        BinaryOutput output = new BinaryOutput();
        Bytes text = field.defaultValue();
        if (field.type() instanceof ProtoFieldType.Enumeration enumeration) {
            output.varint(enumeration.constants().entrySet().stream()
                    .filter(constant -> text == null || constant.getKey().equals(text.toString()))
                    .findFirst()
                    .orElseThrow(() -> badDefault(field))
                    .getValue());
        } else if (text == null) {
            return ZEROS;
        } else if (field.type() instanceof ProtoScalar scalar) {
            requireShort(text.array(), "the default of " + field.name());
            ColumnSlot natural = new ColumnSlot(field.name(), scalar.columnType());
            try {
                ValueParsers.forCast(natural.type()).parse(text.array(), natural.values());
            } catch (DataException e) {
                throw badDefault(field);
            }
            new ProtoValueWriters(destination.settings()).writer(field, natural).write(0, output);
        } else {
            throw badDefault(field);
        }
        return output.toByteArray();
    }

    private static void requireShort(byte[] constant, String what) {
        if (constant.length > DecodedSizeLimit.LONGEST_CONSTANT_BYTES) {
            throw ProtoFileWithImports.broken(
                    what + " is longer than the limit of " + DecodedSizeLimit.LONGEST_CONSTANT_BYTES + " bytes");
        }
    }

    private static PenstockException badDefault(ProtoField field) {
        return ProtoFileWithImports.broken("the field " + field.name() + " has no valid default");
    }

    private BinaryReader number(ProtoScalar scalar, ColumnSlot slot) {
        NumberAppender numbers = destination.numbers(slot);
        Type type = slot.type();
        if (scalar == ProtoScalar.FLOAT && !type.isDateTime()) {
            return input -> numbers.add(Float.intBitsToFloat(input.littleEndianInt()));
        }
        if (scalar.columnType() instanceof FloatType) {
            return scalar == ProtoScalar.FLOAT
                    ? input -> numbers.addValue(Float.intBitsToFloat(input.littleEndianInt()))
                    : input -> numbers.addValue(Double.longBitsToDouble(input.littleEndianLong()));
        }
        if (type.kind() == TypeKind.IPV4 && scalar.columnType() == IntegerType.INT32) {
            return input -> numbers.add(IntegerType.UINT32.wrap(scalar.read(input)));
        }
        return scalar.columnType() == IntegerType.UINT64
                ? input -> numbers.addUnsignedValue(scalar.read(input))
                : input -> numbers.addScaled(scalar.read(input), 0);
    }

    private BinaryReader printed(ProtoScalar scalar, ColumnSlot slot) {
        ColumnSlot natural = new ColumnSlot(slot.name(), scalar.columnType());
        BinaryReader number = number(scalar, natural);
        IntConsumer text = ConversionViaText.of(natural, slot, destination.settings(), false);
        return input -> {
            natural.column().truncate(0);
            number.read(input);
            text.accept(0);
        };
    }

    private BinaryReader string(ProtoScalar scalar, ColumnSlot slot) {
        TypeKind kind = slot.type().kind();
        if (kind == TypeKind.STRING) {
            return FixedWidthValues.reader(slot, destination);
        }
        ValueParser parser = destination.parser(slot);
        if (kind != TypeKind.IPV6 && kind != TypeKind.UUID) {
            return input -> input.parse(input.varint(), parser, slot.values());
        }
        BinaryReader raw = FixedWidthValues.networkOrder(slot);
        return input -> {
            int length = input.require(input.varint());
            if (length == ADDRESS_BYTES && (scalar == ProtoScalar.BYTES || !isPrintable(input))) {
                raw.read(input);
            } else {
                input.parse(length, parser, slot.values());
            }
        };
    }

    /** ClickHouse puts an address's bytes into a string field, where others put its text. */
    private static boolean isPrintable(BinaryInput input) {
        for (int at = input.position(); at < input.position() + ADDRESS_BYTES; at++) {
            if (input.bytes()[at] < ' ') {
                return false;
            }
        }
        return true;
    }

    private BinaryReader constant(ProtoFieldType.Enumeration constants, ColumnSlot slot) {
        Map<Long, byte[]> names = new HashMap<>();
        constants.constants().forEach((name, number) -> {
            requireShort(name.getBytes(UTF_8), "a name in the " + constants);
            names.putIfAbsent((long) number, name.getBytes(UTF_8));
        });
        if (slot.type() instanceof EnumType type) {
            Map<Long, Long> elements = constants.pairWith(type);
            return input -> slot.longs().add(lookUp(elements, input, constants, slot));
        }
        ValueParser parser = destination.parser(slot);
        return input -> parser.parse(lookUp(names, input, constants, slot), slot.values());
    }

    private static <T> T lookUp(Map<Long, T> values, BinaryInput input, ProtoFieldType constants, ColumnSlot slot) {
        long number = ProtoScalar.INT32.read(input);
        T value = values.get(number);
        if (value == null) {
            throw new DataException(
                    PROTOBUF_BAD_CAST,
                    "The value %d of the Protobuf %s has no name in %s. Add it, or read the number into an Int32"
                            .formatted(
                                    number, constants, slot.type().isText() ? "the schema" : "the schema or the Enum"));
        }
        return value;
    }

    private BinaryReader wrapper(ProtoField field, ColumnSlot slot) {
        BinaryReader value = present(field, slot);
        BinaryReader zero = defaultValue(field, slot);
        int expected = field.number() << WireType.BITS | field.wireType();
        return input -> {
            boolean seen = false;
            while (input.remaining() > 0) {
                int tag = WireType.readTag(input);
                if (tag != expected) {
                    throw WireType.unexpected(tag);
                }
                if (seen) {
                    slot.removeLast();
                }
                value.read(input);
                seen = true;
            }
            if (!seen) {
                zero.read(input);
            }
        };
    }
}
