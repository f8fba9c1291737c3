package dev.penstock.internal.format.msgpack;

import static dev.penstock.internal.base.type.SimpleType.IPV6;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.binary.BinaryDecoder;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.NumberAppender;
import dev.penstock.internal.format.binary.ReaderSequence;
import dev.penstock.internal.format.text.ValueParser;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Reads MsgPack. Only the columns' types lead into arrays and maps, so the data cannot nest deeper than they do. */
public final class MsgPackDecoder extends BinaryDecoder {
    private static final int SECONDS_BITS = 34;

    private final MsgPackHeader head = new MsgPackHeader();
    private final BinaryReader row;

    public MsgPackDecoder(DecoderContext context) {
        super(context);
        row = inOrder(rowSlots.slots());
    }

    @Override
    protected void step(BinaryInput data) {
        readRow(row, data);
    }

    private BinaryReader reader(ColumnSlot slot) {
        Map<MsgPackFamily, BinaryReader> bodies = bodies(slot);
        return data -> {
            head.read(data);
            BinaryReader body = bodies.get(head.family());
            if (body == null) {
                throw mismatch(head.family().description(), slot);
            }
            body.read(data);
        };
    }

    /** The readers of what follows the head, for the families whose values can go into the slot. */
    private Map<MsgPackFamily, BinaryReader> bodies(ColumnSlot slot) {
        Map<MsgPackFamily, BinaryReader> bodies = new EnumMap<>(MsgPackFamily.class);
        bodies.put(MsgPackFamily.NIL, rowSlots.nullValue(slot));
        bodies.put(MsgPackFamily.EXTENSION, extension(slot));
        NumberAppender numbers = rowSlots.numbers(slot);
        if (NumberAppender.takesUnits(slot.type())) {
            bodies.put(MsgPackFamily.BOOLEAN, data -> numbers.add(head.number()));
            bodies.put(MsgPackFamily.SIGNED, data -> numbers.add(head.number()));
            bodies.put(MsgPackFamily.UNSIGNED, data -> numbers.addUnsigned(head.number()));
        }
        if (NumberAppender.takes(slot.type())) {
            bodies.put(MsgPackFamily.FLOAT, data -> numbers.add(Float.intBitsToFloat((int) head.number())));
            bodies.put(MsgPackFamily.DOUBLE, data -> numbers.add(Double.longBitsToDouble(head.number())));
        }
        ValueParser parser = rowSlots.parser(slot);
        BinaryReader text = data -> data.parse(head.number(), parser, slot.values());
        BinaryReader noText = data -> {
            throw mismatch("string of " + head.number() + " bytes", slot);
        };
        switch (slot.type().kind()) {
            case STRING, FIXED_STRING, JSON -> bodies.put(MsgPackFamily.STRING, text);
            case UUID -> bodies.put(MsgPackFamily.STRING, raw(slot, text));
            case WIDE_INTEGER, WIDE_DECIMAL, DECIMAL, IPV6 -> bodies.put(MsgPackFamily.STRING, raw(slot, noText));
            case ARRAY -> bodies.put(MsgPackFamily.ARRAY, elements(slot, reader(slot.element())));
            case TUPLE -> bodies.put(MsgPackFamily.ARRAY, tuple(slot));
            case MAP ->
                bodies.put(
                        MsgPackFamily.MAP, elements(slot, inOrder(slot.element().tupleElements())));
            default -> {}
        }
        return bodies;
    }

    private BinaryReader inOrder(List<ColumnSlot> slots) {
        return ReaderSequence.of(slots, this::reader, rowSlots);
    }

    private BinaryReader elements(ColumnSlot slot, BinaryReader element) {
        return data -> slot.readArray(head.number(), element, data);
    }

    /** A string of 16 or 32 bytes may be a value that is too wide for an integer. */
    private BinaryReader raw(ColumnSlot slot, BinaryReader otherwise) {
        int width = FixedWidthValues.width(slot.type());
        BinaryReader value = FixedWidthValues.reader(slot, rowSlots);
        return data -> (head.number() == width && width > Long.BYTES ? value : otherwise).read(data);
    }

    private BinaryReader tuple(ColumnSlot slot) {
        BinaryReader elements = inOrder(slot.tupleElements());
        return data -> {
            if (head.number() != slot.tupleElements().size()) {
                throw mismatch("array of " + head.number() + " values", slot);
            }
            elements.read(data);
        };
    }

    private BinaryReader extension(ColumnSlot slot) {
        NumberAppender numbers = rowSlots.numbers(slot);
        BinaryReader uuid = FixedWidthValues.networkOrder(slot);
        return data -> {
            int extension = data.unsignedByte();
            long length = head.number();
            boolean time =
                    extension == MsgPackFamily.TIMESTAMP_TYPE && slot.type().isDateTime();
            if (extension == MsgPackFamily.UUID_TYPE
                    && length == 16
                    && slot.type().kind() == TypeKind.UUID) {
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

    private static DataException mismatch(String found, ColumnSlot slot) {
        return new DataException(
                ILLEGAL_COLUMN,
                "A MsgPack %s cannot be read as %s. A row is one value for each column, in their order"
                        .formatted(found, slot.type()));
    }
}
