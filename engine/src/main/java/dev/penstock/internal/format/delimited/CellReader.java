package dev.penstock.internal.format.delimited;

import static dev.penstock.internal.error.ErrorCode.CANNOT_PARSE_BOOL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.TupleColumn;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.input.Rows;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.text.Cursor;
import dev.penstock.internal.text.ValueParser;
import dev.penstock.internal.text.ValueParsers;
import dev.penstock.internal.type.Kind;
import dev.penstock.internal.type.TupleType;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads the value of one type from the cells of a line. */
final class CellReader {
    private final Dialect dialect;
    private final ValueParser parser;
    private final Consumer<Column> nullValue;
    private final Consumer<Column> emptyValue;
    private final List<CellReader> elements;
    private final int width;
    private final byte[] nullText;
    private final boolean emptyAsDefault;
    private final boolean bool;

    /** A container in TSV is its literal as it stands, since that has escapes of its own. */
    private final boolean verbatim;

    CellReader(Type type, Dialect dialect, Settings settings) {
        this.dialect = dialect;
        parser = ValueParsers.forInput(type, settings);
        nullValue = ValueParsers.forNull(type, settings);
        emptyValue = ValueParsers.forNull(type, settings.with(Map.of(FormatSettings.NULL_AS_DEFAULT.name(), "1")));
        elements = dialect.isCsv() && type.bare() instanceof TupleType tuple
                ? tuple.elements().stream()
                        .map(element -> new CellReader(element, dialect, settings))
                        .toList()
                : List.of();
        width = Math.max(1, elements.stream().mapToInt(CellReader::width).sum());
        nullText = settings.get(dialect.options().nullText()).getBytes(UTF_8);
        emptyAsDefault = settings.get(dialect.options().emptyAsDefault());
        bool = type.bare().kind() == Kind.BOOL;
        verbatim = !dialect.isCsv() && type.bare().isContainer();
    }

    /** How many cells a value takes. */
    int width() {
        return width;
    }

    /** Reads the value of a field that has been claimed. */
    void read(Cursor input, Cells cells, int cell, Rows rows, int field) {
        if (width == 1
                && emptyAsDefault
                && cells.isEmpty(cell)
                && rows.fields().get(field).hasDefault()) {
            rows.omit(field);
        } else if (width == 1 && cells.is(cell, input.bytes(), nullText)) {
            rows.addNull(field);
        } else {
            read(input, cells, cell, rows.column(field));
        }
    }

    private void read(Cursor input, Cells cells, int cell, Column column) {
        if (!elements.isEmpty()) {
            int next = cell;
            for (int i = 0; i < elements.size(); i++) {
                elements.get(i)
                        .read(
                                input,
                                cells,
                                next,
                                ((TupleColumn) column).elements().get(i));
                next += elements.get(i).width;
            }
        } else if (emptyAsDefault && cells.isEmpty(cell)) {
            emptyValue.accept(column);
        } else if (cells.is(cell, input.bytes(), nullText)) {
            nullValue.accept(column);
        } else if (bool && cells.quote(cell) != Cells.BARE) {
            throw new DataException(
                    CANNOT_PARSE_BOOL,
                    "Cannot parse " + Ascii.excerpt(input.bytes(), cells.start(cell), cells.end(cell))
                            + " as Bool. Write it without quotes");
        } else if (verbatim) {
            parser.parse(input.bytes(), cells.start(cell), cells.end(cell), column);
        } else {
            dialect.readText(input, cells, cell);
            input.parseToken(parser, column);
        }
    }
}
