package dev.penstock.internal.text;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.type.Type;

/** Chooses the parser for a type. */
public final class ValueParsers {
    private ValueParsers() {}

    /** As input formats read a value. Containers are read from their literal form, such as {@code ['a','b']}. */
    public static ValueParser forInput(Type type, Settings settings) {
        throw PenstockException.unsupported("Parsing " + type);
    }

    /** As {@code CAST} and {@code toInt32} read a String, which wraps and clamps as ClickHouse does. */
    public static ValueParser forCast(Type type) {
        throw PenstockException.unsupported("Parsing " + type);
    }
}
