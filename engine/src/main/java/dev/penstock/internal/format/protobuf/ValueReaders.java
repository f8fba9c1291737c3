package dev.penstock.internal.format.protobuf;

import static dev.penstock.internal.error.ErrorCode.PROTOBUF_BAD_CAST;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.Defaults;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.Destination;
import dev.penstock.internal.format.binary.FixedWidth;
import dev.penstock.internal.format.binary.NumberSink;
import dev.penstock.internal.format.binary.Slot;
import dev.penstock.internal.format.input.Allowance;
import dev.penstock.internal.text.ValueParser;
import dev.penstock.internal.text.ValueParsers;
import dev.penstock.internal.type.EnumType;
import dev.penstock.internal.type.FloatType;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.Types;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Makes the readers of fields that are one value for one slot. A number is the value itself, or a time's seconds. */
final class ValueReaders {
    private static final int ADDRESS_BYTES = 16;

    /** Zero of any type, and the empty string. */
    private static final byte[] ZEROS = new byte[Long.BYTES];

    private final Destination destination;

    ValueReaders(Destination destination) {
        this.destination = destination;
    }

    BinaryReader present(ProtoField field, Slot slot) {
        Type type = slot.type();
        if (field.type() instanceof FieldType.Message message) {
            BinaryReader fields = WellKnown.wrapped(message)
                    .map(inner -> wrapper(inner, slot))
                    .or(() -> WellKnown.of(message).flatMap(new MessageValueReaders(destination, slot)::reader))
                    .orElseThrow(() -> field.mismatch(slot));
            return WireType.enclosed(field, fields);
        }
        if (field.type() instanceof FieldType.Enumeration constants && (type.isText() || type.kind() == Kind.ENUM)) {
            return constant(constants, slot);
        }
        FieldType given = field.type() instanceof FieldType.Enumeration ? Scalar.INT32 : field.type();
        if (given instanceof Scalar scalar && !type.isContainer()) {
            if (scalar.wireType() == WireType.DELIMITED) {
                return string(scalar, slot);
            }
            if (type.isText()) {
                return printed(scalar, slot);
            }
            if (NumberSink.takes(type)) {
                return number(scalar, slot);
            }
        }
        throw field.mismatch(slot);
    }

    /** Fills the slot of a field that a message leaves out. */
    BinaryReader absent(ProtoField field, Slot slot) {
        return slot.declared().isNullable() ? input -> slot.column().append(null) : defaultValue(field, slot);
    }

    static BinaryReader nullOrDefault(Slot slot) {
        Object value = Defaults.of(slot.declared());
        return input -> slot.column().append(value);
    }

    private BinaryReader defaultValue(ProtoField field, Slot slot) {
        if (field.defaultValue() == null && (field.wireType() == WireType.DELIMITED || field.isGroup())) {
            Object value = Defaults.of(slot.type());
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
        if (field.type() instanceof FieldType.Enumeration enumeration) {
            output.varint(enumeration.constants().entrySet().stream()
                    .filter(constant -> text == null || constant.getKey().equals(text.toString()))
                    .findFirst()
                    .orElseThrow(() -> badDefault(field))
                    .getValue());
        } else if (text == null) {
            return ZEROS;
        } else if (field.type() instanceof Scalar scalar) {
            requireShort(text.array(), "the default of " + field.name());
            Slot natural = new Slot(field.name(), scalar.natural());
            byte[] bytes = text.array();
            try {
                ValueParsers.forCast(natural.type()).parse(bytes, 0, bytes.length, natural.values());
            } catch (DataException e) {
                throw badDefault(field);
            }
            new ValueWriters(destination.settings()).writer(field, natural).write(0, output);
        } else {
            throw badDefault(field);
        }
        return Arrays.copyOf(output.bytes(), output.size());
    }

    private static void requireShort(byte[] constant, String what) {
        if (constant.length > Allowance.LONGEST_CONSTANT_BYTES) {
            throw ProtoFiles.broken(
                    what + " is longer than the limit of " + Allowance.LONGEST_CONSTANT_BYTES + " bytes");
        }
    }

    private static PenstockException badDefault(ProtoField field) {
        return ProtoFiles.broken("the field " + field.name() + " has no valid default");
    }

    private BinaryReader number(Scalar scalar, Slot slot) {
        NumberSink numbers = destination.numbers(slot);
        Type type = slot.type();
        if (scalar == Scalar.FLOAT && !type.isDateTime()) {
            return input -> numbers.add(Float.intBitsToFloat(input.littleEndianInt()));
        }
        if (scalar.natural() instanceof FloatType) {
            return input -> {
                long bits = scalar.read(input);
                double value =
                        scalar == Scalar.FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
                if (type.isDateTime() && Double.isFinite(value)) {
                    numbers.addScaled(BigDecimal.valueOf(value));
                } else {
                    numbers.add(value);
                }
            };
        }
        if (type.kind() == Kind.IPV4 && scalar.natural() == IntegerType.INT32) {
            return input -> numbers.add(IntegerType.UINT32.wrap(scalar.read(input)));
        }
        boolean unsigned = scalar.natural() == IntegerType.UINT64;
        if (Types.scale(type) == 0) {
            return unsigned
                    ? input -> numbers.addUnsigned(scalar.read(input))
                    : input -> numbers.add(scalar.read(input));
        }
        return input -> {
            long value = scalar.read(input);
            if (unsigned && value < 0) {
                numbers.addScaled(new BigDecimal(IntegerType.UINT64.numberOf(value)));
            } else {
                numbers.addScaled(value, 0);
            }
        };
    }

    private BinaryReader printed(Scalar scalar, Slot slot) {
        Slot natural = new Slot(slot.name(), scalar.natural());
        BinaryReader number = number(scalar, natural);
        Reprint text = new Reprint(natural, slot, destination.settings());
        return input -> {
            natural.column().truncate(0);
            number.read(input);
            text.convert(0);
        };
    }

    private BinaryReader string(Scalar scalar, Slot slot) {
        Kind kind = slot.type().kind();
        if (kind == Kind.STRING) {
            return input -> slot.strings().add(input.bytes(), input.skip(input.varint()), input.position());
        }
        ValueParser parser = destination.parser(slot);
        if (kind != Kind.IPV6 && kind != Kind.UUID) {
            return input -> input.parse(input.varint(), parser, slot.values());
        }
        BinaryReader raw = FixedWidth.networkOrder(slot);
        return input -> {
            int length = input.require(input.varint());
            if (length == ADDRESS_BYTES && (scalar == Scalar.BYTES || !isPrintable(input))) {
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

    private BinaryReader constant(FieldType.Enumeration constants, Slot slot) {
        constants
                .constants()
                .keySet()
                .forEach(name -> requireShort(name.getBytes(UTF_8), "a name in the " + constants));
        Map<Long, byte[]> names = new HashMap<>();
        constants.constants().forEach((name, number) -> names.putIfAbsent((long) number, name.getBytes(UTF_8)));
        if (slot.type() instanceof EnumType type) {
            Map<Long, Long> elements = EnumNumbers.pairs(constants, type);
            return input -> slot.longs().add(lookUp(elements, input, constants, slot));
        }
        ValueParser parser = destination.parser(slot);
        return input -> {
            byte[] name = lookUp(names, input, constants, slot);
            parser.parse(name, 0, name.length, slot.values());
        };
    }

    private static <T> T lookUp(Map<Long, T> values, BinaryInput input, FieldType constants, Slot slot) {
        long number = Scalar.INT32.read(input);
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

    private BinaryReader wrapper(ProtoField field, Slot slot) {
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
