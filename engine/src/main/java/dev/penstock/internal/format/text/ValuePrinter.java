package dev.penstock.internal.format.text;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.Type;
import org.jspecify.annotations.Nullable;

/** Writes one value as text. */
public interface ValuePrinter {
    /** Writes the text as a piece of the output's current value, and does not end that value. */
    void print(Column column, int row, BytesColumn output);

    /** Prints a value of the type that this printer was made for, boxed as {@link Column} describes. */
    default Bytes printBoxed(Type type, @Nullable Object value) {
        Column column = Column.of(type);
        column.append(value);
        return toBytes(column, 0);
    }

    default Bytes toBytes(Column column, int row) {
        BytesColumn output = new BytesColumn();
        print(column, row, output);
        output.endValue();
        return output.get(0);
    }
}
