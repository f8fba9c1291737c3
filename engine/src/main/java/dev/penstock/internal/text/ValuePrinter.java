package dev.penstock.internal.text;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.BytesColumn;
import dev.penstock.internal.column.Column;

/** Writes one value as text. */
public interface ValuePrinter {
    /** Writes the text as a piece of the output's current value, and does not end that value. */
    void print(Column column, int row, BytesColumn output);

    default Bytes toBytes(Column column, int row) {
        BytesColumn output = new BytesColumn();
        print(column, row, output);
        output.endValue();
        return output.get(0);
    }
}
