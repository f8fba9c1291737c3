package dev.penstock.internal.format.output;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.text.JsonPrinters;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Vertical: a line for each value, under a heading for each row. */
public final class VerticalEncoder implements Encoder {
    private final TextBuffer sink;
    private final List<String> labels;
    private final List<ValuePrinter> printers;
    private final long maximumRows;
    private final List<Field> fields;
    private final ReadableNumberNotes notes;
    private long rowCount;
    private @Nullable Block totals;
    private @Nullable Block extremes;

    public VerticalEncoder(EncoderContext context) {
        Settings settings = context.settings();
        sink = new TextBuffer(context.output());
        int widest = context.fields().stream()
                .mapToInt(field -> TextWidth.of(field.name()))
                .max()
                .orElse(0);
        labels = context.fields().stream()
                .map(field -> field.name() + ": " + " ".repeat(widest - TextWidth.of(field.name())))
                .toList();
        printers = context.mapTypes(type -> printer(type, settings));
        maximumRows = settings.get(FormatSettings.PRETTY_MAXIMUM_ROWS);
        fields = context.fields();
        notes = ReadableNumberNotes.of(settings);
    }

    @Override
    public void write(Block block) throws IOException {
        for (int row = 0; row < block.rowCount() && rowCount + row < maximumRows; row++) {
            writeRow(rowCount + row == 0 ? "" : "\n", "Row " + (rowCount + row + 1) + ":", block, row);
            sink.drainIfFull();
        }
        rowCount += block.rowCount();
    }

    private void writeRow(String gap, String heading, Block block, int row) {
        sink.write(gap + heading + "\n" + "─".repeat(heading.length()) + "\n");
        for (int column = 0; column < labels.size(); column++) {
            sink.write(labels.get(column));
            Bytes value = printers.get(column).toBytes(block.column(column), row);
            sink.write(value.array());
            sink.write(notes.after(fields.get(column).type(), value.toString()) + "\n");
        }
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
        if (rowCount > maximumRows) {
            sink.write("\nShowed first " + maximumRows + ".\n");
        }
        if (totals != null) {
            writeRow("\n\n", "Totals:", totals, 0);
        }
        if (extremes != null) {
            writeRow(totals == null ? "\n\n" : "\n", "Min:", extremes, 0);
            writeRow("\n", "Max:", extremes, 1);
        }
        sink.drain();
    }

    /** A document spreads over lines, indented by spaces. */
    private static ValuePrinter printer(Type type, Settings settings) {
        if (!(type.bare() instanceof JsonType)) {
            return ValuePrinters.forPrettyFormats(type, settings);
        }
        return RowEncoder.rewritten(new JsonPrinters(settings, false).of(type, 0), (bytes, from, to, output) -> {
            for (int at = from; at < to; at++) {
                if (bytes[at] == '\t') {
                    output.writeAscii("    ");
                } else {
                    output.write(bytes[at]);
                }
            }
        });
    }
}
