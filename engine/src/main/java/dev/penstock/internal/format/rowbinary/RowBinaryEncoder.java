package dev.penstock.internal.format.rowbinary;

import static dev.penstock.internal.base.type.SimpleType.STRING;

import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.binary.BinaryEncoder;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.FixedWidthValues;
import java.io.OutputStream;
import java.util.List;

/** Writes RowBinary, with or without a header. */
public final class RowBinaryEncoder extends BinaryEncoder {
    private final byte[] headerBytes;

    public RowBinaryEncoder(List<ColumnSlot> slots, HeaderRows header, OutputStream output) {
        super(slots, writer(slots), output);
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

    private static BinaryWriter writer(List<ColumnSlot> slots) {
        return BinaryWriter.inOrder(slots.stream().map(RowBinaryEncoder::writer).toList());
    }

    private static BinaryWriter writer(ColumnSlot slot) {
        BinaryWriter present = present(slot);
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

    private static BinaryWriter present(ColumnSlot slot) {
        return switch (slot.type().kind()) {
            case STRING, JSON -> BinaryWriter.asText(slot, BinaryOutput::varint);
            case TUPLE -> writer(slot.tupleElements());
            case ARRAY, MAP -> BinaryWriter.counted(slot, BinaryOutput::varint, writer(slot.element()));
            case AGGREGATE_FUNCTION -> BinaryWriter.asState(slot, false);
            default -> FixedWidthValues.writer(slot);
        };
    }
}
