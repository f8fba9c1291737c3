package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_QUOTED_STRING;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.EscapingRule;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.input.RowBuffer;
import dev.penstock.internal.format.json.JsonCellReader;
import dev.penstock.internal.format.text.BackslashEscapes;
import dev.penstock.internal.format.text.LiteralReaders;
import dev.penstock.internal.format.text.NameIndex;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.TextValueReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds and reads the values of a format whose {@link EscapingRule} is a setting. */
final class EscapedValues {
    private final EscapingRule rule;
    private final RowBuffer rows;
    private final DelimitedDialect dialect;
    private final DelimitedInputConventions conventions;
    private final List<CellReader> cellReaders;
    private final List<TextValueReader> literalReaders;
    private final @Nullable JsonCellReader json;
    private final boolean doubleQuotes;
    private final boolean singleQuotes;
    private final boolean trims;
    private final TextCursor literal = new TextCursor();

    EscapedValues(EscapingRule rule, RowBuffer rows, Settings settings) {
        this.rule = rule;
        this.rows = rows;
        dialect = rule == EscapingRule.CSV
                ? new CsvDialect(settings, ',', false)
                : new TsvDialect(rule == EscapingRule.RAW, false);
        conventions = new DelimitedInputConventions(settings);
        List<Type> types = rows.fields().stream().map(InputField::type).toList();
        cellReaders = types.stream()
                .map(type -> new CellReader(type, dialect, settings, conventions))
                .toList();
        literalReaders = rule == EscapingRule.QUOTED
                ? types.stream()
                        .map(type -> LiteralReaders.forInput(type, settings))
                        .toList()
                : List.of();
        json = rule == EscapingRule.JSON ? new JsonCellReader(rows, settings) : null;
        doubleQuotes = settings.get(FormatSettings.CSV_DOUBLE_QUOTES);
        singleQuotes = settings.get(FormatSettings.CSV_SINGLE_QUOTES);
        trims = settings.get(FormatSettings.CSV_TRIM);
    }

    /** Starts on a new message or stream. */
    void reset() {
        conventions.reset();
    }

    /** How many cells a field takes. That is one, except for a tuple under the rule CSV. */
    int width(int field) {
        return field == NameIndex.ABSENT ? 1 : cellReaders.get(field).width();
    }

    /**
     * Adds the next value as a cell. Outside its quotes and brackets, either delimiter ends it, and is not taken.
     *
     * @param field says whether brackets are syntax or data; {@link NameIndex#ABSENT} if it is not known
     */
    void find(TextCursor input, int field, byte[] delimiter, byte[] otherDelimiter, LineCells cells) {
        boolean trimmed = rule == EscapingRule.CSV && trims;
        while (trimmed && input.peek() == ' ' && !isAt(input, delimiter) && !isAt(input, otherDelimiter)) {
            input.advance();
        }
        int first = input.peek();
        int from = input.position();
        if (rule == EscapingRule.CSV && ((first == '"' && doubleQuotes) || (first == '\'' && singleQuotes))) {
            do {
                skipQuoted(input, false);
            } while (input.peek() == first);
            cells.add(from + 1, input.position() - 1, (char) first);
            skipToDelimiter(input, delimiter, otherDelimiter, true);
            return;
        }
        if (isLiteral()
                || (rule != EscapingRule.CSV
                        && field != NameIndex.ABSENT
                        && rows.fields().get(field).type().bare().isContainer())) {
            skipLiteral(input);
        }
        skipToDelimiter(input, delimiter, otherDelimiter, false);
        int to = input.position();
        if (to > from && input.peek() == '\n' && input.bytes()[to - 1] == '\r') {
            to--;
        }
        while (trimmed && to > from && input.bytes()[to - 1] == ' ') {
            to--;
        }
        cells.add(from, to, LineCells.BARE);
    }

    /** Whether a delimiter comes next. An empty one never does. */
    static boolean isAt(TextCursor input, byte[] delimiter) {
        for (int i = 0; i < delimiter.length; i++) {
            if (input.peekAt(input.position() + i) != (delimiter[i] & 0xFF)) {
                return false;
            }
        }
        return delimiter.length > 0;
    }

    private boolean isLiteral() {
        return rule == EscapingRule.QUOTED || rule == EscapingRule.JSON;
    }

    private void skipToDelimiter(TextCursor input, byte[] delimiter, byte[] otherDelimiter, boolean onlyBlanks) {
        for (int next = input.peek();
                next != TextCursor.END && !isAt(input, delimiter) && !isAt(input, otherDelimiter);
                next = input.peek()) {
            if (onlyBlanks && next != ' ' && next != '\r') {
                throw input.expected("a delimiter after the closing quote");
            }
            input.advance();
            if (next == '\\' && rule == EscapingRule.ESCAPED && input.peek() != TextCursor.END) {
                input.advance();
            }
        }
    }

    /** Moves past a string in quotes or a list in brackets, if one comes next. */
    private void skipLiteral(TextCursor input) {
        int depth = 0;
        do {
            int next = input.peek();
            if (next == (rule == EscapingRule.JSON ? '"' : '\'')) {
                skipQuoted(input, true);
            } else if (next == '[' || next == '(' || next == '{') {
                depth++;
                input.advance();
            } else if (depth > 0 && next == TextCursor.END) {
                throw input.expected("a closing bracket");
            } else if (depth > 0) {
                depth -= next == ']' || next == ')' || next == '}' ? 1 : 0;
                input.advance();
            }
        } while (depth > 0 || (rule == EscapingRule.QUOTED && input.peek() == '\''));
    }

    private static void skipQuoted(TextCursor input, boolean hasBackslashes) {
        char quote = (char) input.peek();
        input.advance();
        while (input.skipTo(quote, hasBackslashes ? '\\' : quote) != quote) {
            if (!input.take('\\') || input.peek() == TextCursor.END) {
                throw input.expected(CANNOT_PARSE_QUOTED_STRING, "a closing quote");
            }
            input.advance();
        }
        input.advance();
    }

    /** Adds a row. The array says which field each value belongs to, and fields that have no cell take their defaults. */
    void readRow(TextCursor input, LineCells cells, int[] fields) {
        int cell = 0;
        for (int field : fields) {
            if (field != NameIndex.ABSENT && cell + width(field) <= cells.size() && rows.markSet(field)) {
                read(input, cells, cell, field);
            }
            cell += width(field);
        }
        rows.endRow();
    }

    private void read(TextCursor input, LineCells cells, int cell, int field) {
        literal.reset(input.bytes(), cells.start(cell), cells.end(cell), true);
        if (json != null) {
            json.read(literal, field);
        }
        try {
            if (!isLiteral()) {
                cellReaders.get(field).read(input, cells, cell, rows, field);
                return;
            }
            if (rule == EscapingRule.QUOTED && literal.takeWord("null")) {
                rows.addNull(field);
            } else if (rule == EscapingRule.QUOTED) {
                literalReaders.get(field).read(literal, rows.column(field));
            }
            if (literal.peekAfterWhitespace() != TextCursor.END) {
                throw literal.expected("the end of the value");
            }
        } catch (DataException e) {
            throw rows.withColumnName(field, e);
        }
    }

    /** A cell as the name or the type that it would be in a header. */
    String text(TextCursor input, LineCells cells, int cell) {
        literal.reset(input.bytes(), cells.start(cell), cells.end(cell), true);
        if (json != null && literal.peek() == '"') {
            return json.readText(literal);
        }
        if (rule == EscapingRule.QUOTED && literal.peek() == '\'' && literal.end() - literal.position() > 1) {
            BackslashEscapes.unescape(input, cells.start(cell) + 1, cells.end(cell) - 1);
        } else if (isLiteral()) {
            input.setToken(cells.start(cell), cells.end(cell));
        } else {
            dialect.readText(input, cells, cell);
        }
        return input.tokenText();
    }
}
