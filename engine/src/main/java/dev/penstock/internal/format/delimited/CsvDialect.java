package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.spi.SqlQuoting;

/** Values between delimiters, perhaps in quotes, inside which a quote is written twice. */
final class CsvDialect extends DelimitedDialect {
    private static final Options OPTIONS = new Options(
            FormatSettings.CSV_NULL,
            FormatSettings.CSV_SKIP_LINES,
            FormatSettings.CSV_EMPTY_AS_DEFAULT,
            FormatSettings.CSV_DETECT_HEADER,
            FormatSettings.CSV_VARIABLE_COLUMNS,
            FormatSettings.CSV_SKIP_TRAILING_LINES);

    private final boolean doubleQuotes;
    private final boolean singleQuotes;
    private final boolean trims;
    private final boolean lossy;

    CsvDialect(Settings settings, char delimiter, boolean returnEndsLine) {
        super(OPTIONS, delimiter, returnEndsLine);
        doubleQuotes = settings.get(FormatSettings.CSV_DOUBLE_QUOTES);
        singleQuotes = settings.get(FormatSettings.CSV_SINGLE_QUOTES);
        trims = settings.get(FormatSettings.CSV_TRIM);
        lossy = settings.get(FormatSettings.ALLOW_LOSSY_VALUES);
    }

    @Override
    void split(TextCursor input, LineCells cells) {
        cells.clear();
        do {
            if (trims) {
                skipBlanks(input);
            }
            int first = input.peek();
            if ((first == '"' && doubleQuotes) || (first == '\'' && singleQuotes)) {
                readQuoted(input, cells, (char) first);
            } else {
                readBare(input, cells);
            }
        } while (input.take(delimiter));
        if (input.take('\n')) {
            input.take('\r');
        } else if (input.take('\r')) {
            if (!input.take('\n') && !returnEndsLine && input.peek() != TextCursor.END) {
                throw input.expected(
                        INCORRECT_DATA,
                        "a line feed after the carriage return, unless " + FormatSettings.CSV_CR_ENDS_LINE.name()
                                + " = 1");
            }
        } else if (input.peek() != TextCursor.END) {
            DataException error = input.expected("the delimiter or the end of the line after a closing quote");
            throw new DataException(
                    error.errorCode(),
                    error.getMessage() + delimiterAdvice(input.bytes(), input.position(), input.position() + 1));
        }
    }

    private void readBare(TextCursor input, LineCells cells) {
        byte[] bytes = input.bytes();
        int from = input.position();
        int stop = input.skipTo(delimiter, '\n');
        int to = input.position();
        if (returnEndsLine) {
            to = Ascii.find(bytes, from, to, '\r', '\r');
            input.moveTo(to);
        } else if (stop != delimiter && to > from && bytes[to - 1] == '\r') {
            input.moveTo(--to);
        }
        while (trims && to > from && isBlank(bytes[to - 1])) {
            to--;
        }
        cells.add(from, to, LineCells.BARE);
    }

    private void readQuoted(TextCursor input, LineCells cells, char quote) {
        input.advance();
        int from = input.position();
        while (input.skipTo(quote, quote) == quote) {
            input.advance();
            if (!input.take(quote)) {
                cells.add(from, input.position() - 1, quote);
                skipBlanks(input);
                return;
            }
        }
        if (!lossy) {
            input.moveTo(from);
            throw new DataException(
                    CANNOT_PARSE_QUOTED_STRING,
                    "The quote before %s is never closed. Close it, or set format_csv_allow_%s_quotes = 0 if quotes are data"
                            .formatted(
                                    Ascii.excerpt(input.bytes(), from, input.end()),
                                    quote == '"' ? "double" : "single"));
        }
        cells.add(from, input.position(), quote);
    }

    private void skipBlanks(TextCursor input) {
        while (isBlank(input.peek())) {
            input.advance();
        }
    }

    private boolean isBlank(int character) {
        return (character == ' ' || character == '\t') && character != delimiter;
    }

    @Override
    void readText(TextCursor input, LineCells cells, int cell) {
        byte[] bytes = input.bytes();
        int from = cells.start(cell);
        int to = cells.end(cell);
        char quote = cells.quote(cell);
        int doubled = quote == LineCells.BARE ? to : Ascii.find(bytes, from, to, quote, quote);
        if (doubled == to) {
            input.setToken(from, to);
            return;
        }
        BytesColumn copy = input.beginCopy();
        while (doubled < to) {
            copy.write(bytes, from, doubled + 1);
            from = doubled + 2;
            doubled = Ascii.find(bytes, from, to, quote, quote);
        }
        copy.write(bytes, from, to);
        input.endCopy();
    }

    @Override
    String advice(byte[] bytes, LineCells cells) {
        return cells.quote(0) == LineCells.BARE ? delimiterAdvice(bytes, cells.start(0), cells.end(0)) : "";
    }

    private String delimiterAdvice(byte[] bytes, int from, int to) {
        for (char other : CandidateDialects.USUAL_DELIMITERS) {
            if (other != delimiter && other != ',' && Ascii.find(bytes, from, to, other, other) < to) {
                String quoted = SqlQuoting.string(String.valueOf(other));
                return ". If %s separates the values, set format_csv_delimiter = %s".formatted(quoted, quoted);
            }
        }
        return "";
    }
}
