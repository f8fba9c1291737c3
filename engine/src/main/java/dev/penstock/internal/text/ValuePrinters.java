package dev.penstock.internal.text;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.type.Type;

/** Chooses the printer for a type. */
public final class ValuePrinters {
    private ValuePrinters() {}

    /** As {@code toString} prints a value: no quotes or escapes, except around strings and dates inside containers. */
    public static ValuePrinter plain(Type type) {
        throw PenstockException.unsupported("Printing " + type);
    }

    /** As a SQL literal, which is also how a value looks inside a container. */
    public static ValuePrinter quoted(Type type) {
        throw PenstockException.unsupported("Printing " + type);
    }
}
