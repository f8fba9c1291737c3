package dev.penstock.internal.format.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.Cursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Splits CSV or TSV whose columns are not known. */
public final class Lines {
    /** The text is absent for NULL, and for a cell that stands for the default. */
    public record Cell(Optional<String> text, boolean quoted) {}

    private Lines() {}

    /** Throws a {@link DataException} if the message is malformed. */
    public static List<List<Cell>> split(Bytes message, boolean csv, Settings settings, int maximumLines) {
        Dialect dialect = csv ? new CsvDialect(settings) : new TsvDialect(settings, false);
        byte[] nullText = Bytes.of(settings.get(dialect.options().nullText())).array();
        boolean emptyAsDefault = settings.get(dialect.options().emptyAsDefault());
        Cursor input = new Cursor();
        input.reset(message.array(), message.toString().startsWith("\uFEFF") ? 3 : 0, message.length(), true);
        for (long skipped = settings.get(dialect.options().skipLines());
                skipped > 0 && input.peek() != Cursor.END;
                skipped--) {
            input.skipLine();
        }
        Cells cells = new Cells();
        List<List<Cell>> lines = new ArrayList<>();
        while (input.peek() != Cursor.END && lines.size() < maximumLines) {
            dialect.split(input, cells, lines.isEmpty());
            List<Cell> line = new ArrayList<>();
            for (int cell = 0; cell < cells.size(); cell++) {
                dialect.readText(input, cells, cell);
                String text =
                        new String(input.tokenBytes(), input.tokenFrom(), input.tokenTo() - input.tokenFrom(), UTF_8);
                boolean absent = cells.is(cell, message.array(), nullText) || (emptyAsDefault && cells.isEmpty(cell));
                line.add(new Cell(absent ? Optional.empty() : Optional.of(text), cells.quote(cell) != Cells.BARE));
            }
            lines.add(line);
        }
        return lines;
    }
}
