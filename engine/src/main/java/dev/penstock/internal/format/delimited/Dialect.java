package dev.penstock.internal.format.delimited;

import dev.penstock.internal.setting.Setting;
import dev.penstock.internal.text.Cursor;

/** What differs between CSV and TSV. */
interface Dialect {
    /** The settings that the two have under different names. */
    record Options(
            Setting<String> nullText,
            Setting<Long> skipLines,
            Setting<Boolean> emptyAsDefault,
            Setting<Boolean> detectHeader,
            Setting<Boolean> variableWidth,
            Setting<Boolean> skipTrailingLines) {}

    Options options();

    /** Whether this is CSV, where a tuple takes a cell for each element and a line may end in a spare delimiter. */
    boolean isCsv();

    /** Reads one line and its end. */
    void split(Cursor input, Cells cells, boolean firstLine);

    /** Makes a cell's text the token, with the format's escapes undone. */
    void readText(Cursor input, Cells cells, int cell);

    /** A sentence on the likely cause, for a line that has the wrong values, or nothing. */
    String advice(byte[] bytes, Cells cells);
}
