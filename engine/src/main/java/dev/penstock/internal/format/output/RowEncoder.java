package dev.penstock.internal.format.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.spi.RowsAndBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the formats that are a run of rows, each a run of values, with fixed text between them. */
final class RowEncoder implements Encoder {
    /** The text at the end of a result. */
    interface Footer {
        String text(long rowCount, Duration elapsed, RowsAndBytes read);
    }

    /**
     * The text around the values of a row.
     *
     * @param labels what comes directly before the value of each column; none if that is nothing
     */
    record RowDelimiters(String opening, List<String> labels, String separator, String closing, String betweenRows) {
        static RowDelimiters line(String separator, String closing) {
            return new RowDelimiters("", List.of(), separator, closing, "");
        }

        /** All that stands between the value of a column and the one before it. */
        String before(int column) {
            return (column == 0 ? opening : separator) + (labels.isEmpty() ? "" : labels.get(column));
        }
    }

    /**
     * How a format shows the row of WITH TOTALS, and the extremes.
     *
     * @param endOfRows ends the other rows, whether or not totals follow
     * @param extremes for the least values and the greatest, which are printed as those of other rows are
     */
    record Totals(String endOfRows, RowDelimiters shape, List<ValuePrinter> printers, List<RowDelimiters> extremes) {
        static final Totals HIDDEN = new Totals("", RowDelimiters.line("", ""), List.of(), List.of());
    }

    static final Footer NO_FOOTER = (rowCount, elapsed, read) -> "";

    private final TextBuffer sink;
    private final byte[] header;
    private final List<ValuePrinter> printers;
    private final byte[][] before;
    private final byte[] closing;
    private final byte[] betweenRows;
    private final Footer footer;
    private final Totals totals;
    private long rowCount;
    private RowsAndBytes read = RowsAndBytes.NONE;
    private @Nullable Block totalsRow;
    private @Nullable Block extremeRows;

    /** For a format that has nothing after its rows. */
    RowEncoder(EncoderContext context, String header, RowDelimiters shape, Function<Type, ValuePrinter> printer) {
        this(context.output(), header, shape, context.mapTypes(printer), Totals.HIDDEN, NO_FOOTER);
    }

    RowEncoder(
            OutputStream output,
            String header,
            RowDelimiters shape,
            List<ValuePrinter> printers,
            Totals totals,
            Footer footer) {
        this.totals = totals;
        this.printers = printers;
        this.footer = footer;
        before = IntStream.range(0, printers.size())
                .mapToObj(column -> shape.before(column).getBytes(UTF_8))
                .toArray(byte[][]::new);
        closing = shape.closing().getBytes(UTF_8);
        betweenRows = shape.betweenRows().getBytes(UTF_8);
        this.header = header.getBytes(UTF_8);
        sink = new TextBuffer(output);
        sink.write(this.header);
    }

    /** The rows of a header, with each name and type spelled as a String would be. */
    static String header(HeaderRows header, List<Field> fields, RowDelimiters shape, ValuePrinter strings) {
        Function<Stream<String>, String> row = texts -> texts.map(text -> spell(text, strings))
                .collect(joining(shape.separator(), shape.opening(), shape.closing()));
        String names =
                header == HeaderRows.NONE ? "" : row.apply(fields.stream().map(Field::name));
        Stream<String> types = fields.stream().map(field -> field.type().toString());
        return header == HeaderRows.NAMES_AND_TYPES ? names + row.apply(types) : names;
    }

    static String spell(String text, ValuePrinter strings) {
        return strings.printBoxed(SimpleType.STRING, Bytes.of(text)).toString();
    }

    /** Passes what a printer prints through a writer. The result serves one thread. */
    static ValuePrinter rewritten(ValuePrinter printer, ValuePrinters.TextWriter writer) {
        BytesColumn printed = new BytesColumn();
        return (column, row, output) -> {
            printed.truncate(0);
            printer.print(column, row, printed);
            printed.endValue();
            writer.write(printed.data(), 0, printed.end(0), output);
        };
    }

    @Override
    public void write(Block block) throws IOException {
        for (int row = 0; row < block.rowCount(); row++) {
            if (rowCount++ > 0) {
                sink.write(betweenRows);
            }
            for (int column = 0; column < before.length; column++) {
                sink.write(before[column]);
                printers.get(column).print(block.column(column), row, sink.text());
            }
            sink.write(closing);
            sink.drainIfFull();
        }
        if (block.rowCount() > 0) {
            sink.drain();
        }
    }

    @Override
    public void addTotals(Block row) {
        totalsRow = row;
    }

    @Override
    public void addExtremes(Block rows) {
        extremeRows = rows;
    }

    @Override
    public void setRead(RowsAndBytes read) {
        this.read = read;
    }

    @Override
    public void finish(Duration elapsed) throws IOException {
        sink.write(totals.endOfRows());
        if (totalsRow != null) {
            writeSummary(totalsRow, 0, totals.shape(), totals.printers());
        }
        for (int row = 0; extremeRows != null && row < totals.extremes().size(); row++) {
            writeSummary(extremeRows, row, totals.extremes().get(row), printers);
        }
        sink.write(footer.text(rowCount, elapsed, read));
        sink.drain();
    }

    private void writeSummary(Block block, int row, RowDelimiters shape, List<ValuePrinter> values) {
        for (int column = 0; column < values.size(); column++) {
            sink.write(shape.before(column));
            values.get(column).print(block.column(column), row, sink.text());
        }
        sink.write(shape.closing());
    }

    @Override
    public boolean restart() {
        rowCount = 0;
        totalsRow = null;
        extremeRows = null;
        sink.write(header);
        return true;
    }
}
