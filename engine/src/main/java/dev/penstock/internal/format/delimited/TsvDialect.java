package dev.penstock.internal.format.delimited;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.BackslashEscapes;
import dev.penstock.internal.format.text.TextCursor;
import java.util.stream.IntStream;

/** Values between tabs, with backslash escapes unless the format is raw. */
final class TsvDialect extends DelimitedDialect {
    private static final Options OPTIONS = new Options(
            FormatSettings.TSV_NULL,
            FormatSettings.TSV_SKIP_LINES,
            FormatSettings.TSV_EMPTY_AS_DEFAULT,
            FormatSettings.TSV_DETECT_HEADER,
            FormatSettings.TSV_VARIABLE_COLUMNS,
            FormatSettings.TSV_SKIP_TRAILING_LINES);

    private final boolean raw;

    TsvDialect(boolean raw, boolean returnEndsLine) {
        super(OPTIONS, '\t', returnEndsLine);
        this.raw = raw;
    }

    @Override
    void split(TextCursor input, LineCells cells) {
        byte[] bytes = input.bytes();
        cells.clear();
        do {
            int from = input.position();
            while (input.skipTo('\t', '\n') != TextCursor.END && isEscaped(bytes, from, input.position())) {
                input.advance();
            }
            int to = input.position();
            if (returnEndsLine) {
                to = Ascii.find(bytes, from, to, '\r', '\r');
                input.moveTo(to);
            } else if (input.peek() == '\n' && to > from && bytes[to - 1] == '\r' && !isEscaped(bytes, from, to - 1)) {
                to--;
            }
            cells.add(from, to, LineCells.BARE);
        } while (input.take('\t'));
        if (!input.take('\n') && input.take('\r')) {
            input.take('\n');
        }
    }

    boolean isRaw() {
        return raw;
    }

    private boolean isEscaped(byte[] bytes, int from, int at) {
        int run = at;
        while (run > from && bytes[run - 1] == '\\') {
            run--;
        }
        return !raw && (at - run) % 2 == 1;
    }

    @Override
    void readText(TextCursor input, LineCells cells, int cell) {
        if (raw) {
            input.setToken(cells.start(cell), cells.end(cell));
        } else {
            BackslashEscapes.unescape(input, cells.start(cell), cells.end(cell));
        }
    }

    @Override
    String advice(byte[] bytes, LineCells cells) {
        if (cells.size() == 1 && Ascii.find(bytes, cells.start(0), cells.end(0), ',', ';') < cells.end(0)) {
            return ". The line has no tab: if commas or semicolons separate the values, use the format CSV";
        }
        boolean openQuote = IntStream.range(0, cells.size())
                .anyMatch(cell -> cells.start(cell) < cells.end(cell)
                        && bytes[cells.start(cell)] == '"'
                        && bytes[cells.end(cell) - 1] != '"');
        return openQuote
                ? ". If quotes enclose values that hold tabs or line breaks, use the format CSV, which reads tabs too"
                : "";
    }
}
