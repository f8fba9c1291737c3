package dev.penstock.internal.format.output;

import static dev.penstock.spi.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Pretty formats: one table, drawn when the result is complete. Of a long result it holds and shows only the
 * first rows and the last.
 */
public final class PrettyEncoder implements Encoder {
    /** The lines of a table: between all rows, only around them, or none. */
    public enum Grid {
        FULL,
        COMPACT,
        SPACE
    }

    private static final int WIDEST_PADDING = 250;
    private static final int MAXIMUM_HELD_CHARACTERS = 64 << 20;

    /** A row, with its number from 1 and the text of each value. */
    private record Row(long number, List<String> values) {
        long characters() {
            return values.stream().mapToLong(String::length).sum();
        }
    }

    private final TextBuffer sink;
    private final List<Field> fields;
    private final List<ValuePrinter> printers;
    private final Grid grid;
    private final ReadableNumberNotes notes;
    private final boolean numbered;
    private final long firstRowLimit;
    private final long lastRowLimit;
    private final long maximumValueWidth;
    private final List<Row> firstRows = new ArrayList<>();
    private final Deque<Row> lastRows = new ArrayDeque<>();
    private final int[] widths;
    private final EncoderContext context;
    private @Nullable Block totals;
    private @Nullable Block extremes;
    private long rowCount;
    private long heldCharacters;

    public PrettyEncoder(EncoderContext context, Grid grid) {
        Settings settings = context.settings();
        this.context = context;
        fields = context.fields();
        this.grid = grid;
        notes = ReadableNumberNotes.of(settings);
        sink = new TextBuffer(context.output());
        printers = context.mapTypes(type -> ValuePrinters.forPrettyFormats(type, settings));
        numbered = settings.get(FormatSettings.PRETTY_ROW_NUMBERS);
        lastRowLimit = settings.get(FormatSettings.PRETTY_MAXIMUM_ROWS) / 2;
        firstRowLimit = settings.get(FormatSettings.PRETTY_MAXIMUM_ROWS) - lastRowLimit;
        maximumValueWidth = settings.get(FormatSettings.PRETTY_MAXIMUM_VALUE_WIDTH);
        widths = fields.stream().mapToInt(field -> TextWidth.of(field.name())).toArray();
    }

    @Override
    public void write(Block block) {
        for (int row = 0; row < block.rowCount(); row++) {
            rowCount++;
            if (rowCount <= firstRowLimit) {
                firstRows.add(hold(block, row));
            } else if (block.rowCount() - row <= lastRowLimit) {
                if (lastRows.size() == lastRowLimit) {
                    heldCharacters -= lastRows.remove().characters();
                }
                lastRows.add(hold(block, row));
            }
        }
    }

    private Row hold(Block block, int index) {
        List<String> values = new ArrayList<>();
        for (int column = 0; column < printers.size(); column++) {
            values.add(shortened(
                    printers.get(column).toBytes(block.column(column), index).toString()));
        }
        Row row = new Row(rowCount, values);
        heldCharacters += row.characters();
        if (heldCharacters > MAXIMUM_HELD_CHARACTERS) {
            throw new PenstockException(
                    MEMORY_LIMIT_EXCEEDED,
                    "A Pretty table cannot hold more than %d characters. Lower output_format_pretty_max_rows, or use another format"
                            .formatted(MAXIMUM_HELD_CHARACTERS));
        }
        return row;
    }

    /** A lone value, such as the result of SHOW CREATE, is shown whole. */
    private String shortened(String value) {
        boolean lone = rowCount == 1 && fields.size() == 1;
        if (lone || maximumValueWidth == 0 || value.codePointCount(0, value.length()) <= maximumValueWidth) {
            return value;
        }
        return value.substring(0, value.offsetByCodePoints(0, (int) maximumValueWidth)) + "⋯";
    }

    @Override
    public void addTotals(Block row) {
        totals = row;
    }

    @Override
    public void addExtremes(Block rows) {
        extremes = rows;
    }

    @Override
    public void finish(Duration elapsed) throws IOException {
        drawTable();
        drawSummary("Totals", totals);
        drawSummary("Extremes", extremes);
    }

    private void drawSummary(String heading, @Nullable Block rows) throws IOException {
        if (rows != null) {
            PrettyEncoder table = new PrettyEncoder(context, grid);
            table.sink.write("\n" + heading + ":\n");
            table.write(rows);
            table.drawTable();
        }
    }

    private void drawTable() throws IOException {
        List<Row> rows = Stream.concat(firstRows.stream(), lastRows.stream()).toList();
        if (rows.isEmpty()) {
            return;
        }
        rows.forEach(this::measure);
        drawHeader();
        long previous = 0;
        for (Row row : rows) {
            if (previous > 0) {
                drawBetween(row.number() > previous + 1);
            }
            drawRow(row);
            previous = row.number();
            sink.drainIfFull();
        }
        drawFooter(context.settings().get(FormatSettings.PRETTY_FOOTER)
                && rows.size() >= context.settings().get(FormatSettings.PRETTY_FOOTER_ROWS));
        if (rows.size() < rowCount) {
            sink.write((grid == Grid.SPACE ? "\n" : "") + "Showed " + rows.size() + " out of " + rowCount + " rows.\n");
        }
        sink.drain();
    }

    private void measure(Row row) {
        for (int column = 0; column < widths.length; column++) {
            for (String line : lines(row.values().get(column))) {
                widths[column] = Math.max(widths[column], Math.min(WIDEST_PADDING, TextWidth.of(line)));
            }
        }
    }

    private static List<String> lines(String value) {
        return Arrays.stream(value.split("\n", -1)).map(TextWidth::withoutTabs).toList();
    }

    private void drawHeader() {
        if (grid == Grid.SPACE) {
            drawBareNames();
        } else if (grid == Grid.COMPACT) {
            drawNames("┌─┬┐");
        } else {
            drawRule("┏━┳┓");
            drawNames("┃ ┃┃");
            drawRule("┡━╇┩");
        }
    }

    private void drawFooter(boolean withNames) {
        if (grid == Grid.SPACE) {
            if (withNames) {
                sink.write("\n");
                drawBareNames();
            }
        } else if (!withNames) {
            drawRule("└─┴┘");
        } else if (grid == Grid.COMPACT) {
            drawNames("└─┴┘");
        } else {
            drawRule("┢━╈┪");
            drawNames("┃ ┃┃");
            drawRule("┗━┻┛");
        }
    }

    private void drawBetween(boolean gap) {
        if (grid == Grid.FULL) {
            drawRule("├─┼┤");
        }
        if (gap) {
            int width = Arrays.stream(widths).sum() + 3 * widths.length + (grid == Grid.SPACE ? -2 : 1);
            sink.write(margin("") + "─ ".repeat(width).substring(0, width) + "\n");
            drawBetween(false);
        }
    }

    /** A value of several lines has marks where it continues. */
    private void drawRow(Row row) {
        List<List<String>> cells =
                row.values().stream().map(PrettyEncoder::lines).toList();
        int height = cells.stream().mapToInt(List::size).max().orElse(1);
        for (int index = 0; index < height; index++) {
            sink.write(margin(index == 0 ? row.number() + ". " : ""));
            for (int column = 0; column < widths.length; column++) {
                List<String> lines = cells.get(column);
                sink.write(grid != Grid.SPACE ? "│" : column > 0 ? " " : "");
                sink.write(index > 0 && index < lines.size() ? "↳" : " ");
                sink.write(padded(column, index < lines.size() ? lines.get(index) : "", " "));
                sink.write(index + 1 < lines.size() ? "↴" : " ");
            }
            int last = widths.length - 1;
            sink.write((grid == Grid.SPACE ? "" : "│")
                    + notes.after(fields.get(last).type(), row.values().get(last)) + "\n");
        }
    }

    private void drawBareNames() {
        sink.write(IntStream.range(0, widths.length)
                .mapToObj(column -> padded(column, fields.get(column).name(), " "))
                .collect(joining("   ", margin("") + " ", "\n\n")));
    }

    private void drawRule(String pieces) {
        draw(pieces, column -> "");
    }

    private void drawNames(String pieces) {
        draw(pieces, column -> fields.get(column).name());
    }

    /** The pieces are the left end, the filling, the joint and the right end. */
    private void draw(String pieces, IntFunction<String> text) {
        String filling = pieces.substring(1, 2);
        sink.write(IntStream.range(0, widths.length)
                .mapToObj(column -> filling + padded(column, text.apply(column), filling) + filling)
                .collect(joining(pieces.substring(2, 3), margin("") + pieces.charAt(0), pieces.charAt(3) + "\n")));
    }

    private String padded(int column, String text, String filling) {
        String padding = filling.repeat(Math.max(0, widths[column] - TextWidth.of(text)));
        Type type = fields.get(column).type().bare();
        boolean right = (type.isNumber() && type.kind() != TypeKind.BOOL)
                || type.isWideNumber()
                || type.isDate()
                || type.isDateTime();
        return right ? padding + text : text + padding;
    }

    private String margin(String label) {
        return numbered ? " ".repeat(String.valueOf(rowCount).length() + 2 - label.length()) + label : "";
    }
}
