package dev.penstock.internal.format.rowbinary;

import static dev.penstock.internal.base.type.SimpleType.STRING;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.binary.BinaryEncoder;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.DynamicCodecs;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.format.binary.ValueCodec;
import java.io.OutputStream;
import java.util.List;

/** Writes RowBinary, with or without a header. */
public final class RowBinaryEncoder extends BinaryEncoder {
    private final byte[] headerBytes;

    public RowBinaryEncoder(EncoderContext context, HeaderRows header) {
        this(
                ColumnSlot.of(context.fields(), true),
                new DynamicCodecs(
                        context.settings(), context.settings().get(FormatSettings.BINARY_WRITE_JSON_AS_STRING)),
                header,
                context.output());
    }

    private RowBinaryEncoder(List<ColumnSlot> slots, DynamicCodecs codecs, HeaderRows header, OutputStream output) {
        super(slots, writer(slots, codecs), output);
        if (header != HeaderRows.NONE) {
            pending.varint(slots.size());
            slots.forEach(slot -> pending.string(slot.name()));
        }
        if (header == HeaderRows.NAMES_AND_TYPES) {
            slots.forEach(slot -> pending.string(slot.declared().toString()));
        }
        headerBytes = pending.toByteArray();
    }

    @Override
    public boolean restart() {
        pending.write(headerBytes);
        return true;
    }

    private static BinaryWriter writer(List<ColumnSlot> slots, DynamicCodecs codecs) {
        return BinaryWriter.inOrder(
                slots.stream().map(slot -> writer(slot, codecs)).toList());
    }

    private static BinaryWriter writer(ColumnSlot slot, DynamicCodecs codecs) {
        BinaryWriter present = present(slot, codecs);
        if (!slot.declared().isNullable()) {
            return present;
        }
        return (row, output) -> {
            output.write(slot.isNull(row) ? 1 : 0);
            if (!slot.isNull(row)) {
                present.write(row, output);
            }
        };
    }

    private static BinaryWriter present(ColumnSlot slot, DynamicCodecs codecs) {
        return switch (slot.type().kind()) {
            case JSON, DYNAMIC, VARIANT -> {
                ValueCodec codec = codecs.of(slot.type());
                yield (row, output) -> codec.write(slot.values().get(row), output);
            }
            case STRING -> BinaryWriter.asText(slot, BinaryOutput::varint);
            case TUPLE -> writer(slot.tupleElements(), codecs);
            case ARRAY, MAP -> BinaryWriter.counted(slot, BinaryOutput::varint, writer(slot.element(), codecs));
            case AGGREGATE_FUNCTION -> BinaryWriter.asState(slot, false);
            default -> FixedWidthValues.writer(slot);
        };
    }
}
