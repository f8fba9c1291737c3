package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.TextCursor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * CSV and TSV. The first line is read as the format declares it. Only if that fails, or the line may be a title, does a
 * {@link DelimitedHeaderSearch} look for the table's real start and dialect. Blank lines are passed over at any stage.
 *
 * <pre>
 * START       to NAMES        the format has a header, or one was found
 * START       to DATA         the first line is a row, or rows in another dialect were found
 * NAMES       to TYPES        the format has a line of types
 * NAMES       to MAYBE_TYPES  the header was found, and not declared
 * any other   to DATA
 * </pre>
 */
public final class DelimitedDecoder extends IncrementalDecoder {
    private enum Stage {
        START,
        NAMES,
        TYPES,
        MAYBE_TYPES,
        DATA
    }

    private final CandidateDialects dialects;
    private final HeaderRows header;
    private final FieldPositions layout;
    private final DelimitedInputConventions conventions;
    private final Map<DelimitedDialect, DelimitedRowReader> readers = new HashMap<>();
    private final DelimitedRowReader declaredReader;
    private final int declaredCells;
    private final LineCells cells = new LineCells();
    private final long skippedLines;
    private final boolean usesNames;
    private final boolean detectsHeader;
    private final boolean variableWidth;
    private final boolean skipsTrailingLines;

    private DelimitedRowReader reader;
    private Stage stage = Stage.START;
    private long linesToSkip;
    private boolean lineRead;
    private boolean firstRow;
    private int expectedCells;

    /** A header may end in delimiters that the rows lack. */
    private int requiredCells;

    /** How many empty cells may follow the last value. The first row sets it. */
    private int spareCells;

    /** So many of the coming lines, at least, are known to have data after them. It spares a search from each. */
    private int innerLineEnds;

    /** The header's names before the cells of each tuple were put together. */
    private List<String> nameCells = List.of();

    private DelimitedDecoder(DecoderContext context, HeaderRows header, CandidateDialects dialects) {
        super(context);
        this.dialects = dialects;
        this.header = header;
        layout = new FieldPositions(rows, settings);
        conventions = new DelimitedInputConventions(settings);
        declaredReader = reader(dialects.declared());
        declaredCells = declaredReader.width(layout.fields());
        reader = declaredReader;
        DelimitedDialect.Options options = dialects.declared().options;
        skippedLines = settings.get(options.skipLines());
        usesNames = settings.get(FormatSettings.USE_HEADER_NAMES);
        detectsHeader = settings.get(options.detectHeader());
        variableWidth = settings.get(options.variableWidth());
        skipsTrailingLines = settings.get(options.skipTrailingLines());
    }

    public static DelimitedDecoder csv(DecoderContext context, HeaderRows header) {
        return new DelimitedDecoder(context, header, new CandidateDialects(context.settings(), true, false));
    }

    public static DelimitedDecoder tsv(DecoderContext context, HeaderRows header, boolean raw) {
        return new DelimitedDecoder(context, header, new CandidateDialects(context.settings(), false, raw));
    }

    private DelimitedRowReader reader(DelimitedDialect dialect) {
        return readers.computeIfAbsent(dialect, unused -> new DelimitedRowReader(dialect, rows, settings, conventions));
    }

    @Override
    protected void begin() {
        readByteOrderMark();
        layout.reset();
        conventions.reset();
        reader = declaredReader;
        expectedCells = declaredCells;
        requiredCells = declaredCells;
        stage = Stage.START;
        linesToSkip = skippedLines;
        firstRow = true;
        innerLineEnds = 0;
    }

    private void use(DelimitedRowReader chosen) {
        reader = chosen;
        expectedCells = reader.width(layout.fields());
        requiredCells = expectedCells;
    }

    @Override
    protected boolean step() {
        if (input.peek() == TextCursor.END || (skipsTrailingLines && onlyEmptyLinesRemain())) {
            return false;
        }
        if (linesToSkip > 0) {
            input.skipLine();
            linesToSkip--;
            return true;
        }
        if (stage == Stage.START && (expectedCells > 1 || header != HeaderRows.NONE) && takeSeparatorLine()) {
            return true;
        }
        int from = input.position();
        lineRead = false;
        try {
            reader.dialect().split(input, cells);
            lineRead = true;
            if (!reader.isBlankNonRow(input.bytes(), cells, layout.fields())) {
                readLine(from);
            } else if ((isRowOfNulls() || isRowOfDefaults()) && (stage == Stage.DATA || !hasHeaderBelow(from))) {
                readRow();
            }
        } catch (DataException e) {
            discardRow();
            if (!recover(from)) {
                throw refusal(e);
            }
        }
        return true;
    }

    @Override
    protected boolean skipBadRow(int stepFrom) {
        if (!lineRead) {
            input.skipLine();
        }
        if (stage == Stage.NAMES || stage == Stage.TYPES || (stage == Stage.START && header != HeaderRows.NONE)) {
            return false;
        }
        stage = Stage.DATA;
        firstRow = false;
        return true;
    }

    private boolean onlyEmptyLinesRemain() {
        if (input.peek() != '\n' && input.peek() != '\r') {
            return false;
        }
        if (innerLineEnds > 0) {
            innerLineEnds--;
            return false;
        }
        int at = input.position();
        while (input.peekAt(at) == '\n' || input.peekAt(at) == '\r') {
            at++;
        }
        // A line end has two bytes at most.
        innerLineEnds = (at - input.position()) / 2 - 1;
        return at == input.end();
    }

    /** Programs write NULL as an empty cell. Only a header or another dialect suggests a spreadsheet's empty row. */
    private boolean isRowOfNulls() {
        return header == HeaderRows.NONE
                && !conventions.hasHeader()
                && reader == declaredReader
                && reader.isExplicitNullRow(cells, layout.fields());
    }

    /** Where rows may lack any of their values, a line without values is a row too, unless a header is still to come. */
    private boolean isRowOfDefaults() {
        return variableWidth && (stage == Stage.DATA || (stage == Stage.START && header == HeaderRows.NONE));
    }

    private boolean hasHeaderBelow(int from) {
        return detectsHeader && input.peek() != TextCursor.END && findHeader(search(from));
    }

    private boolean takeSeparatorLine() {
        Optional<DelimitedDialect> named = dialects.takeSeparatorLine(input);
        named.map(this::reader).ifPresent(this::use);
        return named.isPresent();
    }

    private void readLine(int from) {
        switch (stage) {
            case START -> readFirstLine(from);
            case NAMES -> readNames(texts());
            case TYPES, MAYBE_TYPES -> readTypes();
            case DATA -> readRow();
        }
    }

    private void readFirstLine(int from) {
        if (header == HeaderRows.NONE && (message || !detectsHeader)) {
            readRow();
            return;
        }
        List<String> texts = texts();
        List<String> names = reader.names(texts);
        if (header != HeaderRows.NONE) {
            if (isWholeHeader(names) || !findHeader(search(from))) {
                readNames(texts);
            }
        } else if (layout.looksLikeNames(names)) {
            readNames(texts);
        } else if (2 * cells.filledCount(input.bytes()) > expectedCells || !findHeader(search(from))) {
            // A line that is mostly empty could have been a title.
            readRow();
        }
    }

    /** A title or a note may name one column by chance. */
    private boolean isWholeHeader(List<String> names) {
        if (cells.holdLoneReturn(input.bytes())) {
            return false;
        }
        return usesNames
                ? FieldPositions.named(layout.match(names)).cardinality() >= Math.min(2, layout.columnCount())
                : cells.hasWidth(expectedCells);
    }

    private DelimitedHeaderSearch search(int from) {
        return new DelimitedHeaderSearch(input, from, reader.dialect(), dialects, this::reader, layout);
    }

    private boolean findHeader(DelimitedHeaderSearch search) {
        boolean declared = header != HeaderRows.NONE;
        Optional<DelimitedHeaderSearch.Start> start =
                declared && !usesNames ? search.rows(reader) : search.header(declared);
        // The search tried lines as rows, and what they showed must not count.
        conventions.reset();
        start.ifPresent(found -> startAt(found, Stage.NAMES));
        return start.isPresent();
    }

    private void startAt(DelimitedHeaderSearch.Start start, Stage next) {
        use(start.reader());
        input.moveTo(start.position());
        stage = next;
    }

    /** Says whether a line that was refused has turned out to be no bad row. */
    private boolean recover(int from) {
        if (lineRead && (cells.isCodeFence(input.bytes()) || repeatsHeader())) {
            return true;
        }
        if (stage != Stage.START) {
            return false;
        }
        DelimitedHeaderSearch search = search(from);
        if (header != HeaderRows.NONE) {
            return findHeader(search);
        }
        if (detectsHeader && findHeader(search)) {
            return true;
        }
        Optional<DelimitedHeaderSearch.Start> start = search.rows(reader);
        start.ifPresent(found -> startAt(found, Stage.DATA));
        return start.isPresent();
    }

    /** As where files were joined. The names must be in the order that is being read. */
    private boolean repeatsHeader() {
        if (stage != Stage.DATA || (header == HeaderRows.NONE && !detectsHeader)) {
            return false;
        }
        try {
            return cells.hasWidth(expectedCells)
                    && Arrays.equals(
                            Arrays.copyOf(layout.match(reader.names(texts())), layout.fields().length),
                            layout.fields());
        } catch (DataException e) {
            return false;
        }
    }

    private List<String> texts() {
        return reader.dialect().texts(input, cells);
    }

    private void readNames(List<String> texts) {
        stage = Stage.NAMES;
        if (cells.holdLoneReturn(input.bytes())) {
            // Where carriage returns alone end the lines, the whole input would pass for a header with unknown names.
            throw new DataException(
                    INCORRECT_DATA,
                    "The header holds a carriage return. If those end the lines, change them to line feeds");
        }
        nameCells = texts;
        layout.useNames(reader.names(nameCells));
        if (message && header == HeaderRows.NONE && input.peek() == TextCursor.END && !layout.isAsDeclared()) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The message is a header whose names are not the columns in their order, by which the next messages are read. Declare the columns as the header has them");
        }
        conventions.noteHeader();
        use(reader);
        if (usesNames) {
            requiredCells = Math.min(expectedCells, cells.widthWithoutEmptyEnd());
        }
        stage = switch (header) {
            case NONE -> Stage.MAYBE_TYPES;
            case NAMES -> Stage.DATA;
            case NAMES_AND_TYPES -> Stage.TYPES;
        };
    }

    private void readTypes() {
        List<String> types = reader.types(nameCells, texts());
        if (stage == Stage.MAYBE_TYPES && !layout.looksLikeTypes(types)) {
            stage = Stage.DATA;
            readRow();
            return;
        }
        layout.checkTypes(types);
        stage = Stage.DATA;
    }

    private void readRow() {
        if (cells.size() < expectedCells) {
            reader.widenNullTuples(input.bytes(), cells, layout.fields());
        }
        if (firstRow) {
            spareCells = Math.max(reader.dialect().isCsv() ? 1 : 0, cells.size() - expectedCells);
        }
        if (cells.size() != expectedCells && !hasExpectedCells() && !variableWidth) {
            throw reader.wrongWidth(input.bytes(), cells, expectedCells);
        }
        boolean totals = conventions.hasHeader() && !firstRow && cells.areTotals(input.bytes(), requiredCells);
        if (totals && (input.peek() == TextCursor.END || onlyEmptyLinesRemain())) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The last line is labelled as a total and has empty cells. If it is a row, fill them");
        }
        reader.read(input, cells, layout.fields());
        stage = Stage.DATA;
        firstRow = false;
    }

    private boolean hasExpectedCells() {
        return cells.size() >= requiredCells
                && cells.size() <= expectedCells + spareCells
                && cells.widthWithoutEmptyEnd() <= expectedCells;
    }

    private DataException refusal(DataException error) {
        if (!lineRead || stage == Stage.TYPES) {
            return error;
        }
        BadLineAdvice advice = new BadLineAdvice(reader.dialect(), input.bytes(), cells, rows.fields());
        String sentence;
        if (stage == Stage.NAMES) {
            sentence = layout.isAsDeclared() ? advice.forHeader() : "";
        } else if (hasExpectedCells()) {
            sentence = advice.forValue(firstRow, conventions.hasHeader());
        } else {
            sentence = advice.forWidth(expectedCells, stage == Stage.START);
        }
        return new DataException(error.errorCode(), error.getMessage() + sentence);
    }
}
