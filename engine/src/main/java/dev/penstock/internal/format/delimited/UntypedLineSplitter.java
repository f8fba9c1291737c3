package dev.penstock.internal.format.delimited;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.TextCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Splits CSV or TSV into lines and cells without knowing the columns, for schema inference. */
public final class UntypedLineSplitter {
    /** The text is absent for NULL, and for a cell that stands for the default. */
    public record Cell(Optional<String> text, boolean quoted) {
        public boolean isEmpty() {
            return text.orElse("").isEmpty();
        }
    }

    private UntypedLineSplitter() {}

    /** The settings once for each delimiter that a decoder of CSV would find by itself, the declared one first. */
    public static List<Settings> withEachDelimiter(Settings settings) {
        Stream<Character> delimiters = settings.isGiven(FormatSettings.CSV_DELIMITER)
                ? Stream.of(settings.get(FormatSettings.CSV_DELIMITER))
                : CandidateDialects.USUAL_DELIMITERS.stream();
        return delimiters
                .map(delimiter -> settings.with(Map.of(FormatSettings.CSV_DELIMITER.name(), delimiter.toString())))
                .toList();
    }

    /**
     * Leaves out the lines that are blank or have only delimiters.
     *
     * @param message UTF-8 with no byte order mark
     * @throws DataException if the message is malformed
     */
    public static List<List<Cell>> split(Bytes message, boolean csv, Settings settings, int maximumLines) {
        CandidateDialects dialects = new CandidateDialects(settings, csv, false);
        DelimitedDialect.Options options = dialects.declared().options;
        byte[] bytes = message.array();
        TextCursor input = new TextCursor();
        input.reset(bytes, 0, message.length(), true);
        for (long skipped = settings.get(options.skipLines());
                skipped > 0 && input.peek() != TextCursor.END;
                skipped--) {
            input.skipLine();
        }
        DelimitedDialect dialect = dialects.takeSeparatorLine(input).orElseGet(() -> byFirstLine(dialects, input));
        byte[] nullText = Bytes.of(settings.get(options.nullText())).array();
        boolean emptyAsDefault = settings.get(options.emptyAsDefault());
        LineCells cells = new LineCells();
        List<List<Cell>> lines = new ArrayList<>();
        while (input.peek() != TextCursor.END && lines.size() < maximumLines) {
            dialect.split(input, cells);
            if (cells.areBlank(bytes) || cells.isCodeFence(bytes)) {
                continue;
            }
            List<Cell> line = new ArrayList<>();
            for (String text : dialect.texts(input, cells)) {
                int cell = line.size();
                boolean absent = cells.is(cell, bytes, nullText) || (emptyAsDefault && cells.isEmpty(cell));
                line.add(new Cell(absent ? Optional.empty() : Optional.of(text), cells.quote(cell) != LineCells.BARE));
            }
            lines.add(line);
        }
        return lines;
    }

    /** The first line shows how lines end, and whether TSV has quotes around its cells. */
    private static DelimitedDialect byFirstLine(CandidateDialects dialects, TextCursor input) {
        List<DelimitedDialect> candidates =
                dialects.candidates(dialects.declared(), input.bytes(), input.position(), input.end());
        int firstEnd = Ascii.find(input.bytes(), input.position(), input.end(), '\t', '\n');
        boolean quoted = !dialects.declared().isCsv()
                && input.peek() == '"'
                && input.peekAt(firstEnd - 1) == '"'
                && input.peekAt(firstEnd + 1) == '"';
        return candidates.stream()
                .filter(dialect -> quoted && dialect.isCsv() && dialect.delimiter == '\t')
                .findFirst()
                .orElse(candidates.get(0));
    }
}
