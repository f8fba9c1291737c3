package dev.penstock.internal.format.json;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.input.RowBuffer;
import dev.penstock.internal.format.text.JsonSyntax;
import dev.penstock.internal.format.text.TextCursor;

/** Reads single JSON values, for the formats that have a syntax of their own around them. */
public final class JsonCellReader {
    private final JsonSyntax syntax;
    private final JsonFieldReader values;

    public JsonCellReader(RowBuffer rows, Settings settings) {
        syntax = new JsonSyntax(settings);
        values = new JsonFieldReader(rows, false, settings, syntax);
    }

    /** Reads the value of a field that the caller has marked as set. An error names the column. */
    public void read(TextCursor input, int field) {
        values.read(input, field);
    }

    public String readText(TextCursor input) {
        return syntax.readText(input);
    }
}
