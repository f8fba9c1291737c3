package dev.penstock.internal.sql.print;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.spi.SqlQuoting;
import java.util.HexFormat;

/** Writes a literal as ClickHouse shows it. */
final class LiteralPrinter {
    private LiteralPrinter() {}

    static String print(Expression.Literal literal) {
        Object value = literal.value();
        if (value instanceof Bytes bytes) {
            return string(bytes);
        }
        if (value instanceof Double number) {
            Column column = new DoubleColumn();
            column.append(number);
            String text =
                    ValuePrinters.plain(FloatType.FLOAT64).toBytes(column, 0).toString();
            // The point keeps a whole number a Float64 when it is read back.
            return text.matches("-?[0-9]+") ? text + "." : text;
        }
        return value == null ? "NULL" : value.toString();
    }

    /** Bytes that are not UTF-8 are written as escapes, so that the text keeps them. */
    private static String string(Bytes bytes) {
        if (Bytes.of(bytes.toString()).equals(bytes)) {
            return SqlQuoting.string(bytes.toString());
        }
        return "'" + HexFormat.of().withPrefix("\\x").withUpperCase().formatHex(bytes.array()) + "'";
    }
}
