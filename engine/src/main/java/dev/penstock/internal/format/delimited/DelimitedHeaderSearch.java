package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.text.TextCursor;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the dialect and the header of an input whose first line is not what its format declares. The table's columns
 * are the evidence: their names for a header, and else their number. A line that could be a row is never passed over.
 */
final class DelimitedHeaderSearch {
    private static final int SEARCHED_BYTES = 1 << 20;
    private static final int SEARCHED_LINES = 30;
    private static final int LINES_THAT_SHOW_A_WIDTH = 5;

    /** Where the table starts in the input, and how to read it. */
    record Start(DelimitedRowReader reader, int position) {}

    private record Line(int position, LineCells cells) {}

    private record Candidate(DelimitedRowReader reader, List<Line> lines) {}

    private final FieldPositions layout;
    private final int from;
    private final int columnCount;
    private final TextCursor text = new TextCursor();
    private final List<Candidate> candidates;

    /** Looks ahead in the input, and leaves its position alone. */
    DelimitedHeaderSearch(
            TextCursor input,
            int from,
            DelimitedDialect present,
            CandidateDialects dialects,
            Function<DelimitedDialect, DelimitedRowReader> readers,
            FieldPositions layout) {
        this.layout = layout;
        this.from = from;
        columnCount = layout.columnCount();
        input.peekAt(from + Math.min(SEARCHED_BYTES, Integer.MAX_VALUE - from));
        int to = from + Math.min(SEARCHED_BYTES, input.end() - from);
        text.reset(input.bytes(), from, to, true);
        candidates = dialects.candidates(present, input.bytes(), from, to).stream()
                .map(dialect -> new Candidate(readers.apply(dialect), lines(dialect)))
                .toList();
    }

    /** A line that is malformed in a dialect has no cells. */
    private List<Line> lines(DelimitedDialect dialect) {
        List<Line> lines = new ArrayList<>();
        text.moveTo(from);
        while (text.peek() != TextCursor.END && lines.size() < SEARCHED_LINES) {
            Line line = new Line(text.position(), new LineCells());
            try {
                dialect.split(text, line.cells());
                if (!line.cells().areBlank(text.bytes())) {
                    lines.add(line);
                }
            } catch (DataException e) {
                line.cells().clear();
                lines.add(line);
                text.moveTo(line.position());
                text.skipLine();
            }
        }
        return lines;
    }

    /**
     * The line that names the most columns. It must name all those that the first line does, so that a row whose values
     * happen to be names cannot displace a header.
     *
     * @param declared whether the format says that there is a header
     */
    Optional<Start> header(boolean declared) {
        Candidate plain = candidates.get(0);
        BitSet required = declared && !plain.lines().isEmpty() ? FieldPositions.named(match(plain, 0)) : new BitSet();
        Optional<Start> best = Optional.empty();
        int mostNames = 0;
        for (int line = 0; line < SEARCHED_LINES && mostNames < columnCount; line++) {
            for (Candidate candidate : candidates) {
                int[] fields = line < candidate.lines().size() ? match(candidate, line) : new int[0];
                BitSet named = FieldPositions.named(fields);
                if (named.cardinality() > mostNames
                        && required.stream().allMatch(named::get)
                        && ((declared && line == 0) || isHeader(candidate, line, fields, declared))) {
                    if (line > 1 && !required.isEmpty()) {
                        refuseIfRows(line);
                    }
                    best = Optional.of(new Start(
                            candidate.reader(), candidate.lines().get(line).position()));
                    mostNames = named.cardinality();
                }
            }
        }
        return best;
    }

    /** Under a first line that is a full header too, the lines that a later header would pass over may be its rows. */
    private void refuseIfRows(int laterHeader) {
        Candidate plain = candidates.get(0);
        LineCells first = plain.lines().get(0).cells();
        int[] fields = match(plain, 0);
        if (first.size() > 1
                && first.filledCount(text.bytes()) == first.size()
                && plain.lines().stream()
                        .limit(laterHeader + 1)
                        .skip(1)
                        .allMatch(line -> plain.reader().accepts(text, line.cells(), fields))) {
            throw new DataException(
                    INCORRECT_DATA,
                    "Both the first line and a later one could be the header. If notes come first, set %s. If rows follow the first line, read only the columns that it names"
                            .formatted(
                                    plain.reader().dialect().options.skipLines().name()));
        }
    }

    private boolean isHeader(Candidate candidate, int line, int[] fields, boolean declared) {
        DelimitedRowReader reader = candidate.reader();
        int names = FieldPositions.named(fields).cardinality();
        List<Line> lines = candidate.lines().subList(0, line + 1);
        boolean mostlyNames = names >= 2 && 2 * names > lines.get(line).cells().filledCount(text.bytes());
        return (names == columnCount || mostlyNames)
                && lines.subList(0, line).stream().noneMatch(above -> couldBeRow(reader, above.cells(), fields))
                && (declared || !areRows(line));
    }

    /** Whether ClickHouse would store the first lines, up to and with one, as they stand. */
    private boolean areRows(int lastLine) {
        Candidate plain = candidates.get(0);
        return plain.lines().stream()
                .limit(lastLine + 1)
                .allMatch(line -> plain.reader().accepts(text, line.cells(), layout.fields()));
    }

    /** A spreadsheet pads a title to the table's width, so a little text among empty cells is not yet a row. */
    private boolean couldBeRow(DelimitedRowReader reader, LineCells cells, int[] fields) {
        return reader.accepts(text, cells, fields)
                && (2 * cells.filledCount(text.bytes()) > reader.width(fields)
                        || reader.hasTypedValue(text.bytes(), cells, fields));
    }

    /** The only other dialect in which the first lines have a cell for each column, or nothing but delimiters. */
    Optional<Start> rows(DelimitedRowReader present) {
        for (Candidate candidate : candidates) {
            if (candidate.lines().isEmpty()) {
                return Optional.of(new Start(candidate.reader(), from));
            }
        }
        List<Start> fitting = candidates.stream()
                .filter(candidate -> candidate.reader() != present && fitsByWidth(candidate, present.dialect()))
                .map(candidate ->
                        new Start(candidate.reader(), candidate.lines().get(0).position()))
                .toList();
        return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
    }

    private boolean fitsByWidth(Candidate candidate, DelimitedDialect present) {
        DelimitedDialect dialect = candidate.reader().dialect();
        int width = candidate.reader().width(layout.fields());
        boolean fits = !candidate.lines().isEmpty()
                && (width > 1 || dialect.delimiter == present.delimiter)
                && candidate.lines().stream()
                        .limit(LINES_THAT_SHOW_A_WIDTH)
                        .allMatch(line -> line.cells().hasWidth(width));
        // Without a header, only quotes around its cells show that TSV was written by the rules of CSV.
        return fits
                && (present.isCsv()
                        || !dialect.isCsv()
                        || (dialect.delimiter == '\t'
                                && width > 1
                                && candidate.lines().get(0).cells().startsWithTwoQuoted()));
    }

    private int[] match(Candidate candidate, int line) {
        DelimitedRowReader reader = candidate.reader();
        try {
            return layout.match(reader.names(
                    reader.dialect().texts(text, candidate.lines().get(line).cells())));
        } catch (DataException e) {
            return new int[0];
        }
    }
}
