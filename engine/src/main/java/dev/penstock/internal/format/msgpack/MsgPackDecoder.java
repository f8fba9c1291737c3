package dev.penstock.internal.format.msgpack;

import static dev.penstock.internal.base.type.SimpleType.IPV6;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.InputField;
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
import java.util.Optional;
import java.util.UUID;

/** Reads MsgPack. Only the columns' types lead into arrays and maps, so the data cannot nest deeper than they do. */
public final class MsgPackDecoder extends BinaryDecoder {
    private static final int SECONDS_BITS = 34;

    private final MsgPackHeader head = new MsgPackHeader();
    private final BinaryReader row;

    public MsgPackDecoder(List<InputField> fields, Settings settings) {
        super(fields, settings);
        row = ReaderSequence.of(rowSlots.slots(), this::reader, rowSlots);
    }

    @Override
    protected void step(BinaryInput data) {
        readRow(row, data);
    }

    private BinaryReader reader(ColumnSlot slot) {
        Map<MsgPackFamily, BinaryReader> bodies = new EnumMap<>(MsgPackFamily.class);
        for (MsgPackFamily family : MsgPackFamily.values()) {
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
    private Optional<BinaryReader> body(MsgPackFamily family, ColumnSlot slot) {
        TypeKind kind = slot.type().kind();
        return switch (family) {
            case NIL -> Optional.of(rowSlots.nullValue(slot));
            case BOOLEAN, UNSIGNED, SIGNED ->
                NumberAppender.takesUnits(slot.type()) ? Optional.of(number(family, slot)) : Optional.empty();
            case FLOAT, DOUBLE ->
                NumberAppender.takes(slot.type()) ? Optional.of(number(family, slot)) : Optional.empty();
            case STRING -> string(slot);
            case ARRAY ->
                kind == TypeKind.ARRAY
                        ? Optional.of(elements(slot, reader(slot.element())))
                        : kind == TypeKind.TUPLE ? Optional.of(tuple(slot)) : Optional.empty();
            case MAP ->
                kind == TypeKind.MAP
                        ? Optional.of(elements(
                                slot, ReaderSequence.of(slot.element().tupleElements(), this::reader, rowSlots)))
                        : Optional.empty();
            case EXTENSION -> Optional.of(extension(slot));
        };
    }

    private BinaryReader number(MsgPackFamily family, ColumnSlot slot) {
        NumberAppender numbers = rowSlots.numbers(slot);
        return switch (family) {
            case SIGNED -> data -> numbers.add(head.number());
            case FLOAT -> data -> numbers.add(Float.intBitsToFloat((int) head.number()));
            case DOUBLE -> data -> numbers.add(Double.longBitsToDouble(head.number()));
            default -> data -> numbers.addUnsigned(head.number());
        };
    }

    private Optional<BinaryReader> string(ColumnSlot slot) {
        ValueParser parser = rowSlots.parser(slot);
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
    private BinaryReader raw(ColumnSlot slot, BinaryReader otherwise) {
        int width = FixedWidthValues.width(slot.type());
        BinaryReader value = FixedWidthValues.reader(slot, rowSlots);
        return data -> (head.number() == width && width > Long.BYTES ? value : otherwise).read(data);
    }

    private BinaryReader elements(ColumnSlot slot, BinaryReader element) {
        return data -> {
            for (int left = data.require(head.number()); left > 0; left--) {
                slot.array().nextElement();
                element.read(data);
            }
            slot.array().endValue();
        };
    }

    private BinaryReader tuple(ColumnSlot slot) {
        BinaryReader elements = ReaderSequence.of(slot.tupleElements(), this::reader, rowSlots);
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
