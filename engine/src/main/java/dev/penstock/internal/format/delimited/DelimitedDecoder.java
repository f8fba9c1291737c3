package dev.penstock.internal.format.delimited;

import static dev.penstock.internal.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.error.DataException;
import dev.penstock.internal.format.Header;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.TupleCells;
import dev.penstock.internal.format.input.Layout;
import dev.penstock.internal.format.input.StepDecoder;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.text.Ascii;
import dev.penstock.internal.text.Cursor;
import dev.penstock.internal.text.NameIndex;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * CSV and TSV. Their input goes through these stages in order, and may leave out any but the last.
 *
 * <pre>
 * skipped lines, NAMES or MAYBE_NAMES, TYPES or MAYBE_TYPES, DATA
 * </pre>
 */
public final class DelimitedDecoder extends StepDecoder {
    private enum Stage {
        NAMES,
        MAYBE_NAMES,
        TYPES,
        MAYBE_TYPES,
        DATA
    }

    private final Dialect dialect;
    private final Header header;
    private final Layout layout;
    private final Cells cells = new Cells();
    private final CellReader[] readers;
    private final long skippedLines;
    private final boolean detectsHeader;
    private final boolean variableWidth;
    private final boolean skipsTrailingLines;
    private final boolean defaultsBadValues;

    private Stage stage = Stage.DATA;
    private long linesToSkip;
    private boolean firstLine;
    private boolean lineRead;
    private int expectedCells;

    /** The header's names before the cells of each tuple were put together. */
    private List<String> spreadNames = List.of();

    private DelimitedDecoder(List<InputField> fields, Settings settings, Header header, Dialect dialect) {
        super(fields, settings);
        this.dialect = dialect;
        this.header = header;
        layout = new Layout(rows, settings);
        readers = fields.stream()
                .map(field -> new CellReader(field.type(), dialect, settings))
                .toArray(CellReader[]::new);
        skippedLines = settings.get(dialect.options().skipLines());
        detectsHeader = settings.get(dialect.options().detectHeader());
        variableWidth = settings.get(dialect.options().variableWidth());
        skipsTrailingLines = settings.get(dialect.options().skipTrailingLines());
        defaultsBadValues = dialect.isCsv() && settings.get(FormatSettings.CSV_DEFAULT_ON_BAD_VALUES);
    }

    public static DelimitedDecoder csv(List<InputField> fields, Settings settings, Header header) {
        return new DelimitedDecoder(fields, settings, header, new CsvDialect(settings));
    }

    public static DelimitedDecoder tsv(List<InputField> fields, Settings settings, Header header, boolean raw) {
        return new DelimitedDecoder(fields, settings, header, new TsvDialect(settings, raw));
    }

    @Override
    protected void begin(boolean message) {
        skipByteOrderMark();
        layout.reset();
        countExpectedCells();
        linesToSkip = skippedLines;
        firstLine = true;
        if (header != Header.NONE) {
            stage = Stage.NAMES;
        } else {
            stage = detectsHeader && !message ? Stage.MAYBE_NAMES : Stage.DATA;
        }
    }

    @Override
    protected boolean step() {
        if (input.peek() == Cursor.END || (skipsTrailingLines && onlyEmptyLinesRemain())) {
            return false;
        }
        if (linesToSkip > 0) {
            input.skipLine();
            linesToSkip--;
            return true;
        }
        lineRead = false;
        dialect.split(input, cells, firstLine);
        lineRead = true;
        try {
            if (stage == Stage.DATA || !readHeader()) {
                stage = Stage.DATA;
                readRow();
            }
            return true;
        } catch (DataException e) {
            throw new DataException(e.code(), e.getMessage() + advice());
        } finally {
            firstLine = false;
        }
    }

    @Override
    protected boolean skipBadRow(int stepFrom) {
        if (!lineRead) {
            input.skipLine();
        }
        return stage != Stage.NAMES && stage != Stage.TYPES;
    }

    private boolean onlyEmptyLinesRemain() {
        int at = input.position();
        while (input.peekAt(at) == '\n' || input.peekAt(at) == '\r') {
            at++;
        }
        return at == input.end();
    }

    /** Says whether the line was part of the header. */
    private boolean readHeader() {
        List<String> texts =
                IntStream.range(0, cells.size()).mapToObj(this::text).toList();
        if (stage == Stage.NAMES || stage == Stage.MAYBE_NAMES) {
            spreadNames = texts;
            List<String> names = gatherTuples(texts, InputField::name);
            if (stage == Stage.MAYBE_NAMES && !layout.looksLikeNames(names)) {
                return false;
            }
            requireOneLine();
            layout.useNames(names);
            countExpectedCells();
            stage = switch (header) {
                case NONE -> Stage.MAYBE_TYPES;
                case NAMES -> Stage.DATA;
                case NAMES_AND_TYPES -> Stage.TYPES;
            };
            return true;
        }
        List<String> types = gatherTuples(texts, field -> field.type().toString());
        if (stage == Stage.MAYBE_TYPES && !layout.looksLikeTypes(types)) {
            return false;
        }
        layout.checkTypes(types);
        stage = Stage.DATA;
        return true;
    }

    /** Where carriage returns alone end the lines, the whole input would pass for a header with unknown names. */
    private void requireOneLine() {
        for (int cell = 0; cell < cells.size(); cell++) {
            int to = cells.end(cell);
            if (Ascii.find(input.bytes(), cells.start(cell), to, '\r', '\r') < to - 1
                    && cells.quote(cell) == Cells.BARE) {
                throw new DataException(
                        INCORRECT_DATA,
                        "The header holds a carriage return. If those end the lines, "
                                + (dialect.isCsv()
                                        ? "set " + FormatSettings.CSV_CR_ENDS_LINE.name() + " = 1"
                                        : "change them to line feeds"));
            }
        }
    }

    /** Puts one text in place of the cells that the header's names show to be the elements of a tuple. */
    private List<String> gatherTuples(List<String> texts, Function<InputField, String> replacement) {
        List<String> gathered = new ArrayList<>(texts);
        List<String> names = new ArrayList<>(spreadNames);
        for (InputField field : rows.fields()) {
            if (dialect.isCsv() && field.type().bare().kind() == Kind.TUPLE && names.size() == gathered.size()) {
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

    private String text(int cell) {
        dialect.readText(input, cells, cell);
        return new String(input.tokenBytes(), input.tokenFrom(), input.tokenTo() - input.tokenFrom(), UTF_8);
    }

    private void countExpectedCells() {
        expectedCells = 0;
        for (int position = 0; position < layout.size(); position++) {
            expectedCells += width(layout.field(position));
        }
    }

    private int width(int field) {
        return field == NameIndex.ABSENT ? 1 : readers[field].width();
    }

    private void readRow() {
        if (!hasExpectedCells() && !variableWidth) {
            throw new DataException(
                    dialect.isCsv() && cells.size() > expectedCells
                            ? INCORRECT_DATA
                            : CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                    "Expected %d values, but found %d in %s"
                            .formatted(
                                    expectedCells,
                                    cells.size(),
                                    Ascii.excerpt(input.bytes(), cells.start(0), cells.end(cells.size() - 1))));
        }
        int cell = 0;
        for (int position = 0; position < layout.size(); position++) {
            int field = layout.field(position);
            if (field != NameIndex.ABSENT && cell + width(field) <= cells.size() && rows.claim(field)) {
                try {
                    readers[field].read(input, cells, cell, rows, field);
                } catch (DataException e) {
                    if (!defaultsBadValues) {
                        throw rows.blame(field, e);
                    }
                    rows.omit(field);
                }
            }
            cell += width(field);
        }
        rows.endRow();
    }

    private boolean hasExpectedCells() {
        return cells.size() == expectedCells
                || (dialect.isCsv() && cells.size() == expectedCells + 1 && cells.isEmpty(expectedCells));
    }

    /** What is likely to be wrong with a line that was refused, if it is more than one bad value. */
    private String advice() {
        String delimiter = dialect.advice(input.bytes(), cells);
        if (stage != Stage.NAMES && hasExpectedCells()) {
            int first = layout.field(0);
            if (!delimiter.isEmpty()
                    && first != NameIndex.ABSENT
                    && rows.fields().get(first).type().bare().isNumber()) {
                return delimiter;
            }
            boolean wordy = IntStream.range(0, cells.size())
                    .allMatch(cell ->
                            cells.start(cell) < cells.end(cell) && Ascii.isLetter(input.bytes()[cells.start(cell)]));
            return firstLine && wordy ? ". If this line is a header, use the WithNames form of the format" : "";
        }
        if (!delimiter.isEmpty()) {
            return delimiter;
        }
        if (cells.size() == 1 && cells.isEmpty(0) && !firstLine) {
            return ". If only empty lines follow, set "
                    + dialect.options().skipTrailingLines().name() + " = 1";
        }
        if (firstLine && (stage == Stage.NAMES || cells.size() < expectedCells)) {
            return ". If a title stands above the data, skip its lines with "
                    + dialect.options().skipLines().name();
        }
        if (stage == Stage.DATA && dialect.isCsv() && cells.size() > expectedCells && hasDigitsAroundComma()) {
            return ". If numbers have decimal commas, which no setting reads, write decimal points";
        }
        return stage == Stage.DATA
                ? ". Set " + dialect.options().variableWidth().name() + " = 1 to allow that"
                : "";
    }

    private boolean hasDigitsAroundComma() {
        byte[] bytes = input.bytes();
        return rows.fields().stream()
                        .map(field -> field.type().bare())
                        .anyMatch(type -> type.isNumber() && !type.isInteger())
                && IntStream.range(1, cells.size())
                        .filter(cell ->
                                cells.end(cell) > cells.start(cell) && cells.end(cell - 1) > cells.start(cell - 1))
                        .map(cells::start)
                        .anyMatch(
                                at -> Ascii.isDigit(bytes[at - 2]) && bytes[at - 1] == ',' && Ascii.isDigit(bytes[at]));
    }
}
