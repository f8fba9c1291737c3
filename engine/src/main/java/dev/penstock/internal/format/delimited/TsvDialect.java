package dev.penstock.internal.format.delimited;

import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.text.Cursor;
import dev.penstock.internal.text.Escapes;

/** Values between tabs, with backslash escapes unless the format is raw. */
final class TsvDialect implements Dialect {
    private static final Options OPTIONS = new Options(
            FormatSettings.TSV_NULL,
            FormatSettings.TSV_SKIP_LINES,
            FormatSettings.TSV_EMPTY_AS_DEFAULT,
            FormatSettings.TSV_DETECT_HEADER,
            FormatSettings.TSV_VARIABLE_COLUMNS,
            FormatSettings.TSV_SKIP_TRAILING_LINES);

    private final boolean raw;
    private final boolean expectsReturns;

    TsvDialect(Settings settings, boolean raw) {
        this.raw = raw;
        expectsReturns = settings.get(FormatSettings.TSV_READ_CRLF);
    }

    @Override
    public Options options() {
        return OPTIONS;
    }

    @Override
    public boolean isCsv() {
        return false;
    }

    @Override
    public void split(Cursor input, Cells cells, boolean firstLine) {
        byte[] bytes = input.bytes();
        cells.clear();
        do {
            int from = input.position();
            while (input.skipTo('\t', '\n') != Cursor.END && isEscaped(bytes, from, input.position())) {
                input.advance();
            }
            int to = input.position();
            if (input.peek() == '\n' && to > from && bytes[to - 1] == '\r' && !isEscaped(bytes, from, to - 1)) {
                if (firstLine && !expectsReturns) {
                    throw new DataException(
                            INCORRECT_DATA,
                            "The line ends in a carriage return and a line feed. Set input_format_tsv_crlf_end_of_line = 1 to read such lines");
                }
                to--;
            }
            cells.add(from, to, Cells.BARE);
        } while (input.take('\t'));
        input.take('\n');
    }

    private boolean isEscaped(byte[] bytes, int from, int at) {
        int run = at;
        while (run > from && bytes[run - 1] == '\\') {
            run--;
        }
        return !raw && (at - run) % 2 == 1;
    }

    @Override
    public void readText(Cursor input, Cells cells, int cell) {
        if (raw) {
            input.setToken(cells.start(cell), cells.end(cell));
        } else {
            Escapes.unescape(input, cells.start(cell), cells.end(cell));
        }
    }

    @Override
    public String advice(byte[] bytes, Cells cells) {
        boolean commas = cells.size() == 1 && Ascii.find(bytes, cells.start(0), cells.end(0), ',', ';') < cells.end(0);
        return commas ? ". The line has no tab: if commas or semicolons separate the values, use the format CSV" : "";
    }
}
