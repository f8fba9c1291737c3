package dev.penstock.internal.format.binary;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.util.List;

/** Writes a row of the {@link ColumnSlot}s that it was made for. */
public interface BinaryWriter {
    /** How a format writes the length of a string or an array. */
    interface Length {
        void write(BinaryOutput output, int length);
    }

    void write(int row, BinaryOutput output);

    /** A value as its plain text, after its length. */
    static BinaryWriter asText(ColumnSlot slot, Length length) {
        if (slot.type().isText()) {
            return (row, output) -> write(slot.strings(), row, length, output);
        }
        ValuePrinter printer = ValuePrinters.plain(slot.type());
        BytesColumn text = new BytesColumn();
        return (row, output) -> {
            text.truncate(0);
            printer.print(slot.values(), row, text);
            text.endValue();
            write(text, 0, length, output);
        };
    }

    private static void write(BytesColumn strings, int row, Length length, BinaryOutput output) {
        length.write(output, strings.end(row) - strings.start(row));
        output.write(strings.data(), strings.start(row), strings.end(row));
    }

    /** An array as its length, and then its elements. */
    static BinaryWriter counted(ColumnSlot array, Length length, BinaryWriter element) {
        return (row, output) -> {
            int start = array.array().start(row);
            int end = array.array().end(row);
            length.write(output, end - start);
            for (int at = start; at < end; at++) {
                element.write(at, output);
            }
        };
    }

    /** An aggregate state, as ClickHouse's bytes. */
    static BinaryWriter asState(ColumnSlot slot, boolean isNative) {
        ValueCodec codec = BinaryStateFormat.of(slot.type(), isNative);
        return (row, output) -> codec.write(slot.values().get(row), output);
    }

    static BinaryWriter inOrder(List<BinaryWriter> writers) {
        BinaryWriter[] all = writers.toArray(BinaryWriter[]::new);
        return (row, output) -> {
            for (BinaryWriter writer : all) {
                writer.write(row, output);
            }
        };
    }
}
