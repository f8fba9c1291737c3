package dev.penstock.internal.sql.function.network;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;

/** Converts an IPv6 address or a UUID between a 128-bit number, a FixedString(16) in network order, and text. */
final class Bits128Terms {
    static final int BYTES = 16;
    static final Type BINARY = new FixedStringType(BYTES);

    private Bits128Terms() {}

    /** Takes a column of either form. */
    static Bits128Column numbers(Column column) {
        return column instanceof BytesColumn binary
                ? ClickHouseValueLayout.bits128(SimpleType.IPV6, binary)
                : (Bits128Column) column;
    }

    static BytesColumn binary(Column numbers) {
        return ClickHouseValueLayout.bytes(SimpleType.IPV6, numbers);
    }

    static BytesColumn texts(Type type, Column column) {
        ValuePrinter printer = ValuePrinters.plain(type);
        Bits128Column numbers = numbers(column);
        return BytesColumn.of(numbers.size(), (row, result) -> printer.print(numbers, row, result));
    }
}
