package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.EscapingRule;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.NameIndex;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.stream.IntStream;

/** The CustomSeparated family, whose delimiters and escaping rule are settings. */
public final class CustomSeparatedDecoder extends IncrementalDecoder {
    private static final byte[] COMMA = {','};
    private static final byte[] NONE = {};

    /** What the next line is. */
    private enum Due {
        NAMES,
        TYPES,
        NAMES_OR_ROW,
        TYPES_OR_ROW,
        ROW
    }

    private final HeaderRows header;
    private final EscapedValues values;
    private final FieldPositions layout;
    private final LineCells cells = new LineCells();
    private final byte[] fieldDelimiter = delimiter(FormatSettings.CUSTOM_FIELD_DELIMITER);
    private final byte[] beforeRow = delimiter(FormatSettings.CUSTOM_BEFORE_ROW);
    private final byte[] afterRow = delimiter(FormatSettings.CUSTOM_AFTER_ROW);
    private final byte[] betweenRows = delimiter(FormatSettings.CUSTOM_BETWEEN_ROWS);
    private final byte[] beforeResult = delimiter(FormatSettings.CUSTOM_BEFORE_RESULT);
    private final byte[] afterResult = delimiter(FormatSettings.CUSTOM_AFTER_RESULT);
    private final boolean variableWidth = settings.get(FormatSettings.CUSTOM_VARIABLE_COLUMNS);
    private final boolean skipsTrailingLines = settings.get(FormatSettings.CUSTOM_SKIP_TRAILING_LINES);
    private final boolean detectsHeader = settings.get(FormatSettings.CUSTOM_DETECT_HEADER);

    /** What follows the last value of a row that is not the last row. */
    private final byte[] rowEnd = afterRow.length > 0 ? afterRow : betweenRows.length > 0 ? betweenRows : beforeRow;

    private final boolean lastValueTakesRest;
    private Due due = Due.ROW;
    private boolean isFirst;
    private boolean foundRowEnd;

    public CustomSeparatedDecoder(DecoderContext context, HeaderRows header) {
        super(context);
        this.header = header;
        EscapingRule rule = EscapingRule.named(settings.get(FormatSettings.CUSTOM_ESCAPING));
        values = new EscapedValues(rule, rows, settings);
        layout = new FieldPositions(rows, settings);
        lastValueTakesRest = rule == EscapingRule.CSV && !variableWidth;
        if (rowEnd.length == 0 || fieldDelimiter.length == 0) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "CustomSeparated cannot be read without delimiters. Set %s and %s"
                            .formatted(
                                    FormatSettings.CUSTOM_FIELD_DELIMITER.name(),
                                    FormatSettings.CUSTOM_AFTER_ROW.name()));
        }
    }

    private byte[] delimiter(Setting<String> setting) {
        return settings.get(setting).getBytes(UTF_8);
    }

    @Override
    protected void begin() {
        readByteOrderMark();
        values.reset();
        layout.reset();
        isFirst = true;
        due = header != HeaderRows.NONE ? Due.NAMES : detectsHeader ? Due.NAMES_OR_ROW : Due.ROW;
    }

    @Override
    protected boolean step() {
        foundRowEnd = false;
        if (isFirst && input.peek() == TextCursor.END) {
            return false;
        }
        expect(isFirst ? beforeResult : NONE);
        if (isAtEnd()) {
            return false;
        }
        expect(isFirst ? NONE : betweenRows);
        // ClickHouse writes that delimiter after a header even if no row follows.
        if (!isFirst && betweenRows.length > 0 && isAtEnd()) {
            return false;
        }
        expect(beforeRow);
        if (due == Due.ROW || !takeHeader()) {
            split();
            endLine(Due.ROW);
            values.readRow(input, cells, layout.fields());
        }
        return true;
    }

    /** Whether only the end of the result is left, perhaps with the line feed that ends a file. */
    private boolean isAtEnd() {
        if (afterResult.length > 0 && !EscapedValues.isAt(input, afterResult)) {
            return false;
        }
        int at = input.position() + afterResult.length;
        if (input.peekAt(at) == '\n' && (afterResult.length > 0 || rowEnd[0] != '\n')) {
            at++;
        }
        while (skipsTrailingLines && (input.peekAt(at) == '\n' || input.peekAt(at) == '\r')) {
            at++;
        }
        return input.peekAt(at) == TextCursor.END;
    }

    /** Takes the line if it is a header, and otherwise stays before it. */
    private boolean takeHeader() {
        int from = input.position();
        cells.clear();
        do {
            find(NameIndex.ABSENT, fieldDelimiter);
        } while (takeFieldDelimiter());
        List<String> texts = IntStream.range(0, cells.size())
                .mapToObj(cell -> values.text(input, cells, cell))
                .toList();
        if (due == Due.NAMES || (due == Due.NAMES_OR_ROW && layout.looksLikeNames(texts))) {
            expectRowEnd();
            layout.useNames(texts);
            endLine(
                    header == HeaderRows.NAMES_AND_TYPES
                            ? Due.TYPES
                            : header == HeaderRows.NAMES ? Due.ROW : Due.TYPES_OR_ROW);
        } else if (due == Due.TYPES || (due == Due.TYPES_OR_ROW && layout.looksLikeTypes(texts))) {
            expectRowEnd();
            layout.checkTypes(texts);
            endLine(Due.ROW);
        } else {
            input.moveTo(from);
            return false;
        }
        return true;
    }

    private void split() {
        cells.clear();
        int[] fields = layout.fields();
        for (int position = 0; position < fields.length; position++) {
            if (position > 0 && !takeFieldDelimiter()) {
                if (variableWidth) {
                    break;
                }
                throw missing(fieldDelimiter);
            }
            for (int element = values.width(fields[position]); element > 1; element--) {
                find(fields[position], COMMA);
                expect(COMMA);
            }
            find(fields[position], lastValueTakesRest && position == fields.length - 1 ? NONE : fieldDelimiter);
        }
        while (variableWidth && takeFieldDelimiter()) {
            find(NameIndex.ABSENT, fieldDelimiter);
        }
        expectRowEnd();
    }

    private void find(int field, byte[] delimiter) {
        int from = input.position();
        values.find(input, field, delimiter, rowEnd, cells);
        // Where nothing follows a row, the last value of all runs into the end of the result.
        if (afterRow.length == 0 && afterResult.length > 0 && input.peek() == TextCursor.END) {
            cells.removeLast();
            input.moveTo(from);
            values.find(input, field, delimiter, afterResult, cells);
        }
    }

    private boolean takeFieldDelimiter() {
        boolean endsRow = rowEnd.length > fieldDelimiter.length && EscapedValues.isAt(input, rowEnd);
        return !endsRow && take(fieldDelimiter);
    }

    private void expectRowEnd() {
        if (input.peek() != TextCursor.END || !(afterRow.length == 1 && afterRow[0] == '\n')) {
            expect(afterRow);
        }
    }

    private void endLine(Due next) {
        due = next;
        isFirst = false;
        foundRowEnd = true;
    }

    private boolean take(byte[] delimiter) {
        boolean found = EscapedValues.isAt(input, delimiter);
        input.moveTo(input.position() + (found ? delimiter.length : 0));
        return found;
    }

    private void expect(byte[] delimiter) {
        if (delimiter.length > 0 && !take(delimiter)) {
            throw missing(delimiter);
        }
    }

    private DataException missing(byte[] delimiter) {
        return input.expected("the delimiter " + SqlQuoting.string(new String(delimiter, UTF_8)));
    }

    @Override
    protected boolean skipBadRow(int stepFrom) {
        if (foundRowEnd) {
            return true;
        }
        if (due == Due.NAMES || due == Due.TYPES || afterRow.length == 0) {
            return false;
        }
        input.moveTo(stepFrom);
        while (input.peek() != TextCursor.END && !take(afterRow)) {
            input.advance();
        }
        endLine(Due.ROW);
        return input.position() > stepFrom;
    }
}
