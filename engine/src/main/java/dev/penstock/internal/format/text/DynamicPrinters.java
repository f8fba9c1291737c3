package dev.penstock.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.type.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Prints the values of Dynamic and Variant, each by the printer of its own type. */
public final class DynamicPrinters {
    private static final int MOST_CACHED_PRINTERS = 1000;

    private final byte[] nullText;
    private final Function<Type, ValuePrinter> factory;
    private final Map<Type, ValuePrinter> printers = new ConcurrentHashMap<>();

    DynamicPrinters(String nullText, Function<Type, ValuePrinter> factory) {
        this.nullText = nullText.getBytes(UTF_8);
        this.factory = factory;
    }

    public static ValuePrinter of(String nullText, Function<Type, ValuePrinter> factory) {
        DynamicPrinters printers = new DynamicPrinters(nullText, factory);
        return (column, row, output) -> printers.print(((BytesColumn) column).get(row), output);
    }

    void print(Bytes value, BytesColumn output) {
        if (value.length() == 0) {
            output.write(nullText, 0, nullText.length);
            return;
        }
        if (printers.size() > MOST_CACHED_PRINTERS) {
            printers.clear();
        }
        Type type = DynamicValues.typeOf(value);
        printers.computeIfAbsent(type, factory).print(DynamicValues.unpack(type, value), 0, output);
    }
}
