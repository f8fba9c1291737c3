package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.input.RowBuffer;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.ValueParser;
import dev.penstock.internal.format.text.ValueParsers;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the value of one type from the cells of a line. */
final class CellReader {
    /** A value in the quotes of CSV. */
    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+(?:\"\"[^\"]*+)*+\"");

    private final DelimitedDialect dialect;
    private final DelimitedInputConventions conventions;
    private final ValueParser parser;
    private final @Nullable ScalarCellReader scalar;
    private final Consumer<Column> nullValue;
    private final Consumer<Column> emptyValue;
    private final List<CellReader> elements;
    private final int width;
    private final boolean isNullable;
    private final byte[] nullText;
    private final boolean emptyAsDefault;
    private final boolean takesEmptyText;

    /** Whether a cell with no text, in quotes or not, is a missing value. */
    private final boolean emptyIsMissing;

    private final boolean checksQuotes;

    /** A container in TSV is its literal as it stands, since that has escapes of its own. */
    private final boolean verbatim;

    CellReader(Type type, DelimitedDialect dialect, Settings settings, DelimitedInputConventions conventions) {
        this.dialect = dialect;
        this.conventions = conventions;
        Type bare = type.bare();
        parser = ValueParsers.forInput(type, settings);
        scalar = bare.isText() || bare.isContainer() || Types.hasDynamicValues(bare)
                ? null
                : new ScalarCellReader(type, parser, dialect, conventions);
        nullValue = ValueParsers.forNull(type, settings);
        emptyValue = ValueParsers.forNull(type, settings.with(Map.of(FormatSettings.NULL_AS_DEFAULT.name(), "1")));
        elements = dialect.isCsv() && type.bare() instanceof TupleType tuple
                ? tuple.elements().stream()
                        .map(element -> new CellReader(element, dialect, settings, conventions))
                        .toList()
                : List.of();
        width = Math.max(1, elements.stream().mapToInt(CellReader::width).sum());
        isNullable = type.isNullable();
        nullText = settings.get(dialect.options.nullText()).getBytes(UTF_8);
        emptyAsDefault = settings.get(dialect.options.emptyAsDefault());
        takesEmptyText = ValueParsers.takesEmptyText(type);
        // In TSV, ClickHouse reads no digits as the number 0.
        emptyIsMissing = !takesEmptyText
                && (emptyAsDefault
                        || type.isNullable()
                        || !(settings.isGiven(dialect.options.emptyAsDefault())
                                || bare.kind() == TypeKind.INTEGER
                                || bare.kind() == TypeKind.WIDE_INTEGER
                                || bare.isDecimal()));
        checksQuotes = bare.isText()
                && dialect instanceof TsvDialect tsv
                && !tsv.isRaw()
                && settings.get(FormatSettings.CSV_DOUBLE_QUOTES);
        verbatim = !dialect.isCsv() && type.bare().isContainer();
    }

    /** How many cells a value takes. */
    int width() {
        return width;
    }

    boolean takesEmptyText() {
        return takesEmptyText;
    }

    /** A NULL tuple is written as one cell. This gives it the cells that its elements would have. */
    void widenNullTuples(byte[] bytes, LineCells cells, int cell) {
        if (width > 1 && isNullable && cell < cells.size() && cells.is(cell, bytes, nullText)) {
            cells.widen(cell, width);
            return;
        }
        int next = cell;
        for (CellReader element : elements) {
            element.widenNullTuples(bytes, cells, next);
            next += element.width;
        }
    }

    /** Reads the value of a field that the caller has marked as set. */
    void read(TextCursor input, LineCells cells, int cell, RowBuffer rows, int field) {
        if (width == 1 && isMissing(cells, cell) && rows.fields().get(field).hasDefault()) {
            rows.omit(field);
        } else if (width == 1 && cells.is(cell, input.bytes(), nullText)) {
            rows.addNull(field);
        } else {
            read(input, cells, cell, rows.column(field));
        }
    }

    void read(TextCursor input, LineCells cells, int cell, Column column) {
        if (!elements.isEmpty()) {
            readTuple(input, cells, cell, column);
        } else if (isMissing(cells, cell)) {
            emptyValue.accept(column);
        } else if (cells.is(cell, input.bytes(), nullText)) {
            nullValue.accept(column);
        } else if (scalar != null) {
            dialect.readText(input, cells, cell);
            scalar.parse(input.tokenBytes(), input.tokenFrom(), input.tokenTo(), column);
        } else if (verbatim) {
            parser.parse(input.bytes(), cells.start(cell), cells.end(cell), column);
        } else {
            if (checksQuotes && cells.end(cell) - cells.start(cell) > 2 && input.bytes()[cells.start(cell)] == '"') {
                refuseSpreadsheetQuotes(input, cells, cell);
            }
            dialect.readText(input, cells, cell);
            input.parseToken(parser, column);
        }
    }

    private void readTuple(TextCursor input, LineCells cells, int cell, Column column) {
        if (isNullable
                && cells.is(cell, input.bytes(), nullText)
                && (width == 1 || cells.quote(cell + width - 1) == LineCells.OF_NULL_TUPLE)) {
            nullValue.accept(column);
            return;
        }
        TupleColumn tuple = (TupleColumn) (column instanceof NullableColumn nullable ? nullable.values() : column);
        int next = cell;
        for (int i = 0; i < elements.size(); i++) {
            elements.get(i).read(input, cells, next, tuple.elements().get(i));
            next += elements.get(i).width;
        }
    }

    private boolean isMissing(LineCells cells, int cell) {
        return cells.start(cell) == cells.end(cell) && (emptyIsMissing || (emptyAsDefault && cells.isEmpty(cell)));
    }

    /**
     * Quotes are data in TSV, but spreadsheets and CSV libraries put them around a value that holds a quote, and Excel
     * around one that holds a comma or a semicolon. A header or Windows line ends make such a writer likely.
     */
    private void refuseSpreadsheetQuotes(TextCursor input, LineCells cells, int cell) {
        String text = new String(input.bytes(), cells.start(cell), cells.end(cell) - cells.start(cell), UTF_8);
        boolean windows = input.peekAt(cells.end(cells.size() - 1)) == '\r';
        boolean doubled = text.substring(1, text.length() - 1).contains("\"\"")
                && text.chars().anyMatch(Character::isLetterOrDigit);
        if (((doubled && conventions.hasHeader()) || (windows && (doubled || text.contains(",") || text.contains(";"))))
                && QUOTED.matcher(text).matches()) {
            throw new DataException(
                    INCORRECT_DATA,
                    "%s is quoted as a spreadsheet does it. Use the format CSV, which reads tabs too, or set %s = 0 if the quotes are data"
                            .formatted(Ascii.excerpt(text), FormatSettings.CSV_DOUBLE_QUOTES.name()));
        }
    }
}
