package dev.penstock.internal.format.delimited;

import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.format.text.TextCursor;
import java.util.ArrayList;
import java.util.List;

/** One way to split lines into cells and unescape them: CSV or TSV, with a particular delimiter and quoting. */
abstract class DelimitedDialect {
    /** The settings that the two have under different names. */
    record Options(
            Setting<String> nullText,
            Setting<Long> skipLines,
            Setting<Boolean> emptyAsDefault,
            Setting<Boolean> detectHeader,
            Setting<Boolean> variableWidth,
            Setting<Boolean> skipTrailingLines) {}

    final Options options;
    final char delimiter;

    /** Whether a carriage return alone ends a line too. */
    final boolean returnEndsLine;

    DelimitedDialect(Options options, char delimiter, boolean returnEndsLine) {
        this.options = options;
        this.delimiter = delimiter;
        this.returnEndsLine = returnEndsLine;
    }

    /** Whether this is CSV, where a tuple takes a cell for each element. */
    final boolean isCsv() {
        return this instanceof CsvDialect;
    }

    /** Reads one line and its end. */
    abstract void split(TextCursor input, LineCells cells);

    /** Makes a cell's text the token, with the format's escapes undone. */
    abstract void readText(TextCursor input, LineCells cells, int cell);

    final List<String> texts(TextCursor input, LineCells cells) {
        List<String> texts = new ArrayList<>();
        for (int cell = 0; cell < cells.size(); cell++) {
            readText(input, cells, cell);
            texts.add(input.tokenText());
        }
        return texts;
    }

    /** A sentence on the likely cause, for a line that has the wrong values, or nothing. */
    abstract String advice(byte[] bytes, LineCells cells);
}
