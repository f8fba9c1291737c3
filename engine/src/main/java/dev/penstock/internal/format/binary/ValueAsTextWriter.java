package dev.penstock.internal.format.binary;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;

/** Writes a value as its plain text, after its length. */
public final class ValueAsTextWriter implements BinaryWriter {
    private final ColumnSlot slot;
    private final Length length;
    private final ValuePrinter printer;
    private final BytesColumn text = new BytesColumn();

    public ValueAsTextWriter(ColumnSlot slot, Length length) {
        this.slot = slot;
        this.length = length;
        printer = ValuePrinters.plain(slot.type());
    }

    @Override
    public void write(int row, BinaryOutput output) {
        if (slot.type().isText()) {
            write(slot.strings(), row, output);
        } else {
            text.truncate(0);
            printer.print(slot.values(), row, text);
            text.endValue();
            write(text, 0, output);
        }
    }

    private void write(BytesColumn strings, int row, BinaryOutput output) {
        length.write(output, strings.end(row) - strings.start(row));
        output.write(strings.data(), strings.start(row), strings.end(row));
    }
}
