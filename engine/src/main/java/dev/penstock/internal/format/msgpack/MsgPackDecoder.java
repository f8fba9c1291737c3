package dev.penstock.internal.format.msgpack;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.internal.type.SimpleType.IPV6;
import static dev.penstock.internal.type.SimpleType.STRING;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.FixedWidth;
import dev.penstock.internal.format.binary.NumberSink;
import dev.penstock.internal.format.binary.Sequence;
import dev.penstock.internal.format.binary.Slot;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.ValueParser;
import dev.penstock.internal.type.Kind;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Reads MsgPack. Only the columns' types lead into arrays and maps, so the data cannot nest deeper than they do. */
public final class MsgPackDecoder extends BinaryDecoder {
    private static final int SECONDS_BITS = 34;

    private final Head head = new Head();
    private final BinaryReader row;

    public MsgPackDecoder(List<InputField> fields, Settings settings) {
        super(fields, settings);
        row = Sequence.of(destination.slots(), this::reader, destination);
    }

    @Override
    protected void step(BinaryInput data) {
        readRow(row, data);
    }

    private BinaryReader reader(Slot slot) {
        Map<Family, BinaryReader> bodies = new EnumMap<>(Family.class);
        for (Family family : Family.values()) {
            body(family, slot).ifPresent(body -> bodies.put(family, body));
        }
        return data -> {
            head.read(data);
            BinaryReader body = bodies.get(head.family());
            if (body == null) {
                throw mismatch(head.family().description(), slot);
            }
            body.read(data);
        };
    }

    /** Reads what follows the head, if a value of the family can go into the slot. */
    private Optional<BinaryReader> body(Family family, Slot slot) {
        Kind kind = slot.type().kind();
        return switch (family) {
            case NIL -> Optional.of(destination.nullValue(slot));
            case BOOLEAN, UNSIGNED, SIGNED ->
                NumberSink.takesUnits(slot.type()) ? Optional.of(number(family, slot)) : Optional.empty();
            case FLOAT, DOUBLE -> NumberSink.takes(slot.type()) ? Optional.of(number(family, slot)) : Optional.empty();
            case STRING -> string(slot);
            case ARRAY ->
                kind == Kind.ARRAY
                        ? Optional.of(elements(slot, reader(slot.element())))
                        : kind == Kind.TUPLE ? Optional.of(tuple(slot)) : Optional.empty();
            case MAP ->
                kind == Kind.MAP
                        ? Optional.of(elements(slot, Sequence.of(slot.element().parts(), this::reader, destination)))
                        : Optional.empty();
            case EXTENSION -> Optional.of(extension(slot));
        };
    }

    private BinaryReader number(Family family, Slot slot) {
        NumberSink numbers = destination.numbers(slot);
        return switch (family) {
            case SIGNED -> data -> numbers.add(head.number());
            case FLOAT -> data -> numbers.add(Float.intBitsToFloat((int) head.number()));
            case DOUBLE -> data -> numbers.add(Double.longBitsToDouble(head.number()));
            default -> data -> numbers.addUnsigned(head.number());
        };
    }

    private Optional<BinaryReader> string(Slot slot) {
        ValueParser parser = destination.parser(slot);
        BinaryReader text = data -> data.parse(head.number(), parser, slot.values());
        return switch (slot.type().kind()) {
            case STRING, FIXED_STRING -> Optional.of(text);
            case UUID -> Optional.of(raw(slot, text));
            case WIDE_INTEGER, DECIMAL, IPV6 ->
                Optional.of(raw(slot, data -> {
                    throw mismatch("string of " + head.number() + " bytes", slot);
                }));
            default -> Optional.empty();
        };
    }

    /** A string of 16 or 32 bytes may be a value that is too wide for an integer. */
    private BinaryReader raw(Slot slot, BinaryReader otherwise) {
        int width = FixedWidth.width(slot.type());
        BinaryReader value = FixedWidth.reader(slot, destination);
        return data -> (head.number() == width && width > Long.BYTES ? value : otherwise).read(data);
    }

    private BinaryReader elements(Slot slot, BinaryReader element) {
        return data -> {
            for (int left = data.require(head.number()); left > 0; left--) {
                slot.array().nextElement();
                element.read(data);
            }
            slot.array().endValue();
        };
    }

    private BinaryReader tuple(Slot slot) {
        BinaryReader elements = Sequence.of(slot.parts(), this::reader, destination);
        return data -> {
            if (head.number() != slot.parts().size()) {
                throw mismatch("array of " + head.number() + " values", slot);
            }
            elements.read(data);
        };
    }

    private BinaryReader extension(Slot slot) {
        NumberSink numbers = destination.numbers(slot);
        BinaryReader uuid = FixedWidth.networkOrder(slot);
        return data -> {
            int extension = data.unsignedByte();
            long length = head.number();
            boolean time = extension == Family.TIMESTAMP_TYPE && slot.type().isDateTime();
            if (extension == Family.UUID_TYPE && length == 16 && slot.type().kind() == Kind.UUID) {
                uuid.read(data);
            } else if (time && (length == 4 || length == 8)) {
                long both = data.bigEndian((int) length);
                numbers.addTime(both & ((1L << SECONDS_BITS) - 1), both >>> SECONDS_BITS);
            } else if (time && length == 12) {
                long nanoseconds = data.bigEndian(Integer.BYTES);
                numbers.addTime(data.bigEndian(Long.BYTES), nanoseconds);
            } else {
                throw mismatch("extension of type " + (byte) extension + " and " + length + " bytes", slot);
            }
        };
    }

    private static DataException mismatch(String found, Slot slot) {
        return new DataException(
                ILLEGAL_COLUMN,
                "A MsgPack %s cannot be read as %s. A row is one value for each column, in their order"
                        .formatted(found, slot.type()));
    }
}
