package dev.penstock.internal.text;

import dev.penstock.internal.column.Column;

/** Reads one value whose own syntax shows where it ends. */
public interface ValueReader {
    /**
     * Appends the value that comes next, after any whitespace, to a column made by {@link Column#of}.
     *
     * @throws DataException if no value of the type comes next; the column may then hold part of a row
     */
    void read(Cursor input, Column column);
}
