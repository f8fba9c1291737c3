package dev.penstock.internal.format.msgpack;

import java.util.Locale;

/** The kinds of MessagePack values, which the first byte tells apart. */
enum MsgPackFamily {
    NIL,
    BOOLEAN,
    UNSIGNED,
    SIGNED,
    FLOAT,
    DOUBLE,
    STRING,
    ARRAY,
    MAP,
    EXTENSION;

    /** The types of extension: the first is the standard's, and the second ClickHouse's. */
    static final int TIMESTAMP_TYPE = 0xFF;

    static final int UUID_TYPE = 2;

    String description() {
        return this == UNSIGNED || this == SIGNED ? "integer" : name().toLowerCase(Locale.ROOT);
    }
}
