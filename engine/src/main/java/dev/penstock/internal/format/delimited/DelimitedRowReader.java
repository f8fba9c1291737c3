package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.TupleCells;
import dev.penstock.internal.format.input.RowBuffer;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.NameIndex;
import dev.penstock.internal.format.text.TextCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Reads the cells of a line in one dialect into a row. The array of fields says which field each position holds. */
final class DelimitedRowReader {
    private final DelimitedDialect dialect;
    private final RowBuffer rows;
    private final CellReader[] readers;
    private final boolean defaultsBadValues;

    DelimitedRowReader(
            DelimitedDialect dialect, RowBuffer rows, Settings settings, DelimitedInputConventions conventions) {
        this.dialect = dialect;
        this.rows = rows;
        readers = rows.fields().stream()
                .map(field -> new CellReader(field.type(), dialect, settings, conventions))
                .toArray(CellReader[]::new);
        defaultsBadValues = dialect.isCsv() && settings.get(FormatSettings.CSV_DEFAULT_ON_BAD_VALUES);
    }

    DelimitedDialect dialect() {
        return dialect;
    }

    /** How many cells a row has. */
    int width(int[] fields) {
        int width = 0;
        for (int field : fields) {
            width += width(field);
        }
        return width;
    }

    private int width(int field) {
        return field == NameIndex.ABSENT ? 1 : readers[field].width();
    }

    /** For a line that is too short. It is refused if NULL tuples explain more than the cells that it lacks. */
    void widenNullTuples(byte[] bytes, LineCells cells, int[] fields) {
        int cell = 0;
        for (int field : fields) {
            if (field != NameIndex.ABSENT) {
                readers[field].widenNullTuples(bytes, cells, cell);
            }
            cell += width(field);
        }
        if (cells.size() > cell) {
            throw wrongWidth(bytes, cells, cell);
        }
    }

    /** Fields that the line has no cells for take their defaults. */
    void read(TextCursor input, LineCells cells, int[] fields) {
        int cell = 0;
        for (int field : fields) {
            if (field != NameIndex.ABSENT && cell + width(field) <= cells.size() && rows.markSet(field)) {
                try {
                    readers[field].read(input, cells, cell, rows, field);
                } catch (DataException e) {
                    if (!defaultsBadValues) {
                        throw rows.withColumnName(field, e);
                    }
                    rows.omit(field);
                }
            }
            cell += width(field);
        }
        rows.endRow();
    }

    /** Whether the line would be a good row. None is added. */
    boolean accepts(TextCursor input, LineCells cells, int[] fields) {
        if (!cells.hasWidth(width(fields))) {
            return false;
        }
        try {
            int cell = 0;
            for (int field : fields) {
                if (field != NameIndex.ABSENT && !cells.isBlank(cell, input.bytes())) {
                    readers[field].read(
                            input,
                            cells,
                            cell,
                            Column.of(rows.fields().get(field).type()));
                }
                cell += width(field);
            }
            return true;
        } catch (DataException e) {
            return false;
        }
    }

    /** Whether a line that is {@linkplain #accepts accepted} has a value for a column that does not take any text. */
    boolean hasTypedValue(byte[] bytes, LineCells cells, int[] fields) {
        int cell = 0;
        for (int field : fields) {
            if (!isText(field) && !cells.isBlank(cell, bytes)) {
                return true;
            }
            cell += width(field);
        }
        return false;
    }

    /**
     * Whether a line is blank or has only delimiters, and is no row. It is a row where it is the way to write empty
     * strings, or the NULL of an only column.
     */
    boolean isBlankNonRow(byte[] bytes, LineCells cells, int[] fields) {
        if (!cells.areBlank(bytes)) {
            return false;
        }
        if (cells.size() != width(fields)) {
            return true;
        }
        boolean allText = Arrays.stream(fields).allMatch(this::isText);
        if (cells.size() == 1) {
            return !allText && !rows.fields().get(fields[0]).type().isNullable();
        }
        return !allText || (dialect.isCsv() && !cells.hasQuotes());
    }

    /** Whether a blank line has a cell for each column, and each is a NULL or a string that was written out. */
    boolean isExplicitNullRow(LineCells cells, int[] fields) {
        boolean stringsWritten = !dialect.isCsv() || cells.hasQuotes();
        return cells.size() == width(fields)
                && Arrays.stream(fields)
                        .allMatch(field -> (stringsWritten && isText(field))
                                || rows.fields().get(field).type().isNullable());
    }

    private boolean isText(int field) {
        return field == NameIndex.ABSENT || readers[field].takesEmptyText();
    }

    DataException wrongWidth(byte[] bytes, LineCells cells, int expected) {
        return new DataException(
                dialect.isCsv() && cells.size() > expected ? INCORRECT_DATA : CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "Expected %d values, but found %d in %s"
                        .formatted(
                                expected,
                                cells.size(),
                                Ascii.excerpt(bytes, cells.start(0), cells.end(cells.size() - 1))));
    }

    /** The names in a header's cells, with one name in place of the elements of each tuple. */
    List<String> names(List<String> nameCells) {
        return gatherTuples(nameCells, nameCells, InputField::name);
    }

    /** As {@link #names}, for the line of types below them. */
    List<String> types(List<String> nameCells, List<String> typeCells) {
        return gatherTuples(nameCells, typeCells, field -> field.type().toString());
    }

    private List<String> gatherTuples(
            List<String> nameCells, List<String> texts, Function<InputField, String> replacement) {
        List<String> gathered = new ArrayList<>(texts);
        List<String> names = new ArrayList<>(nameCells);
        for (InputField field : rows.fields()) {
            if (dialect.isCsv() && field.type().bare().kind() == TypeKind.TUPLE && names.size() == gathered.size()) {
                List<String> spread = TupleCells.of(new Field(field.name(), field.type())).stream()
                        .map(Field::name)
                        .toList();
                int first = Collections.indexOfSubList(names, spread);
                if (first >= 0) {
                    names.subList(first + 1, first + spread.size()).clear();
                    gathered.subList(first + 1, first + spread.size()).clear();
                    gathered.set(first, replacement.apply(field));
                }
            }
        }
        return gathered;
    }
}
