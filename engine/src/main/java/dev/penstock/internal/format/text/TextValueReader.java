package dev.penstock.internal.format.text;

import dev.penstock.internal.base.column.Column;

/**
 * Reads one value from a {@link TextCursor}, where the value's own syntax (quotes or brackets) shows where it ends. A
 * {@link ValueParser} is instead given the exact range of the text.
 */
public interface TextValueReader {
    /**
     * Appends the value that comes next, after any whitespace, to a column made by {@link Column#of}.
     *
     * @throws DataException if no value of the type comes next; the column may then hold part of a row
     */
    void read(TextCursor input, Column column);
}
