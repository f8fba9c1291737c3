package dev.penstock.internal.format.rowbinary;

import static dev.penstock.internal.type.SimpleType.STRING;

import dev.penstock.internal.format.Header;
import dev.penstock.internal.format.binary.BinaryEncoder;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.FixedWidth;
import dev.penstock.internal.format.binary.Slot;
import dev.penstock.internal.format.binary.TextWriter;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;

/** Writes RowBinary, with or without a header. */
public final class RowBinaryEncoder extends BinaryEncoder {
    private final byte[] headerBytes;

    public RowBinaryEncoder(List<Slot> slots, Header header, OutputStream output) {
        super(slots, writer(slots), output);
        if (header != Header.NONE) {
            pending.varint(slots.size());
            slots.forEach(slot -> pending.string(slot.name()));
        }
        if (header == Header.NAMES_AND_TYPES) {
            slots.forEach(slot -> pending.string(slot.declared().toString()));
        }
        headerBytes = Arrays.copyOf(pending.bytes(), pending.size());
    }

    @Override
    public boolean restart() {
        pending.write(headerBytes);
        return true;
    }

    private static BinaryWriter writer(List<Slot> slots) {
        return BinaryWriter.inOrder(slots.stream().map(RowBinaryEncoder::writer).toList());
    }

    private static BinaryWriter writer(Slot slot) {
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

    private static BinaryWriter present(Slot slot) {
        return switch (slot.type().kind()) {
            case STRING -> new TextWriter(slot, BinaryOutput::varint);
            case TUPLE -> writer(slot.parts());
            case ARRAY, MAP -> BinaryWriter.counted(slot, BinaryOutput::varint, writer(slot.element()));
            default -> FixedWidth.writer(slot);
        };
    }
}
