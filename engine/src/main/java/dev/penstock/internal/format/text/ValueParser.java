package dev.penstock.internal.format.text;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.Type;
import org.jspecify.annotations.Nullable;

/** Reads one value from its plain text, with no quotes or escapes around it. */
public interface ValueParser {
    /**
     * Appends the value that is the whole of the range to a column made by {@link Column#of}.
     *
     * @throws DataException if the text is no value of the type; the column may then hold part of a row
     */
    void parse(byte[] bytes, int from, int to, Column column);

    default void parse(byte[] text, Column column) {
        parse(text, 0, text.length, column);
    }

    /** Parses a value of the type that this parser was made for, and boxes it as {@link Column} describes. */
    default @Nullable Object parseBoxed(Type type, Bytes text) {
        Column column = Column.of(type);
        parse(text.array(), column);
        return column.get(0);
    }
}
