package dev.penstock.internal.format.msgpack;

import static dev.penstock.internal.base.type.SimpleType.IPV6;
import static dev.penstock.internal.base.type.SimpleType.STRING;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.binary.BinaryEncoder;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import java.util.List;
import java.util.UUID;

/** Writes rows as MsgPack, each integer and length in its shortest form. */
public final class MsgPackWriters {
    private final String uuidForm;

    private MsgPackWriters(Settings settings) {
        uuidForm = settings.get(FormatSettings.MSGPACK_UUID);
    }

    public static Encoder encoder(EncoderContext context) {
        List<ColumnSlot> slots = ColumnSlot.of(context.fields());
        return new BinaryEncoder(slots, new MsgPackWriters(context.settings()).inOrder(slots), context.output());
    }

    private BinaryWriter inOrder(List<ColumnSlot> slots) {
        return BinaryWriter.inOrder(slots.stream().map(this::writer).toList());
    }

    private BinaryWriter writer(ColumnSlot slot) {
        BinaryWriter present = present(slot);
        return (row, output) -> {
            if (slot.isNull(row)) {
                output.write(0xC0);
            } else {
                present.write(row, output);
            }
        };
    }

    private BinaryWriter present(ColumnSlot slot) {
        Type type = slot.type();
        return switch (type.kind()) {
            case FLOAT ->
                (row, output) -> {
                    output.write(type == FloatType.FLOAT32 ? 0xCA : 0xCB);
                    output.bigEndian(FixedWidthValues.floatBits(slot, row), FixedWidthValues.width(type));
                };
            case DECIMAL ->
                FixedWidthValues.width(type) > Long.BYTES
                        ? raw(slot)
                        : (row, output) -> integer(output, slot.wides().low(row), true);
            case WIDE_INTEGER, WIDE_DECIMAL, IPV6 -> raw(slot);
            case STRING, FIXED_STRING, JSON -> BinaryWriter.asText(slot, MsgPackWriters::binaryHead);
            case UUID -> uuid(slot);
            case ARRAY -> BinaryWriter.counted(slot, MsgPackWriters::arrayHead, writer(slot.element()));
            case MAP ->
                BinaryWriter.counted(
                        slot,
                        (output, count) -> head(output, count, 0x80, 0xDE),
                        inOrder(slot.element().tupleElements()));
            case TUPLE ->
                BinaryWriter.inOrder(List.of(
                        (row, output) -> arrayHead(output, slot.tupleElements().size()),
                        inOrder(slot.tupleElements())));
            default -> (row, output) -> integer(output, slot.longs().getLong(row), type != IntegerType.UINT64);
        };
    }

    private BinaryWriter uuid(ColumnSlot slot) {
        return switch (uuidForm) {
            case "bin" -> raw(slot);
            case "str" ->
                BinaryWriter.asText(slot, (output, length) -> {
                    output.write(0xD9);
                    output.write(length);
                });
            default ->
                BinaryWriter.inOrder(List.of(
                        (row, output) -> {
                            output.write(0xD8);
                            output.write(MsgPackFamily.UUID_TYPE);
                        },
                        FixedWidthValues.bigEndian(slot)));
        };
    }

    private static BinaryWriter raw(ColumnSlot slot) {
        int width = FixedWidthValues.width(slot.type());
        return BinaryWriter.inOrder(List.of((row, output) -> binaryHead(output, width), FixedWidthValues.writer(slot)));
    }

    private static void integer(BinaryOutput output, long value, boolean signed) {
        if (value < Byte.MAX_VALUE + 1 && value >= (signed ? -32 : 0)) {
            output.write((int) value);
        } else if (signed && value < 0) {
            sized(output, 0xD0, value, Long.SIZE + 1 - Long.numberOfLeadingZeros(~value));
        } else {
            sized(output, 0xCC, value, Long.SIZE - Long.numberOfLeadingZeros(value));
        }
    }

    private static void binaryHead(BinaryOutput output, int length) {
        sized(output, 0xC4, length, Integer.SIZE - Integer.numberOfLeadingZeros(length));
    }

    /** Consecutive tags stand for one, two, four and eight bytes. */
    private static void sized(BinaryOutput output, int firstTag, long value, int bits) {
        int size = bits <= 8 ? 0 : bits <= 16 ? 1 : bits <= 32 ? 2 : 3;
        output.write(firstTag + size);
        output.bigEndian(value, 1 << size);
    }

    private static void arrayHead(BinaryOutput output, int count) {
        head(output, count, 0x90, 0xDC);
    }

    private static void head(BinaryOutput output, int count, int shortTag, int longTag) {
        if (count < 16) {
            output.write(shortTag + count);
        } else {
            output.write(count <= 0xFFFF ? longTag : longTag + 1);
            output.bigEndian(count, count <= 0xFFFF ? Short.BYTES : Integer.BYTES);
        }
    }
}
