package dev.penstock.internal.text;

import dev.penstock.internal.column.Column;

/** Reads one value from its plain text, with no quotes or escapes around it. */
public interface ValueParser {
    /**
     * Appends the value that is the whole of the range to a column made by {@link Column#of}.
     *
     * @throws DataException if the text is no value of the type; the column may then hold part of a row
     */
    void parse(byte[] bytes, int from, int to, Column column);
}
