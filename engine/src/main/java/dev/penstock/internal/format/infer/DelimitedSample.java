package dev.penstock.internal.format.infer;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.delimited.UntypedLineSplitter;
import dev.penstock.internal.format.delimited.UntypedLineSplitter.Cell;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A sample, read as CSV or TSV. Messages that are malformed, or not as wide as most, are passed over. */
final class DelimitedSample {
    private static final int SAMPLED_LINES = 50_000;
    private static final Pattern DECIMAL_COMMA = Pattern.compile("-?[0-9][0-9.]*,(?![0-9]{3}$)[0-9]+");
    private static final Pattern GROUPED_BY_POINT = Pattern.compile("-?[1-9][0-9]{0,2}\\.[0-9]{3}");

    private final Settings settings;
    private final Function<String, Type> typeParser;
    private final List<List<List<Cell>>> messages;
    private final int width;
    private final boolean isFile;

    /** Then 12.000 may be twelve thousand, and is kept as text. */
    private final boolean hasDecimalCommas;

    private DelimitedSample(
            List<Bytes> sample, boolean csv, boolean isFile, Settings settings, Function<String, Type> typeParser) {
        this.settings = settings;
        this.typeParser = typeParser;
        this.isFile = isFile;
        Map<Integer, List<List<List<Cell>>>> byWidth = sample.stream()
                .map(message ->
                        lines(message, csv, isFile ? Integer.MAX_VALUE : Math.max(10, SAMPLED_LINES / sample.size())))
                .map(lines -> isFile ? withoutUnits(withUsualWidth(lines)) : lines)
                .filter(lines -> !lines.isEmpty()
                        && lines.stream()
                                .allMatch(line -> line.size() == lines.get(0).size()))
                .collect(Collectors.groupingBy(lines -> lines.get(0).size()));
        width = byWidth.entrySet().stream()
                .max(Comparator.comparingInt(entry -> entry.getValue().size()))
                .map(Map.Entry::getKey)
                .orElse(0);
        messages = byWidth.getOrDefault(width, List.of());
        hasDecimalCommas = messages.stream()
                .flatMap(List::stream)
                .flatMap(List::stream)
                .anyMatch(cell -> DECIMAL_COMMA.matcher(cell.text().orElse("")).matches());
    }

    /**
     * Of the usual delimiters, takes the one that makes a table of the most messages, and then the one that shows the
     * most numbers and dates. The comma wins a tie.
     */
    static DelimitedSample of(List<Bytes> sample, boolean csv, Settings settings, Function<String, Type> typeParser) {
        return likeliest(csv, settings, each -> new DelimitedSample(sample, csv, false, each, typeParser));
    }

    /** The same for the first lines of a file. A few of another width are left to the decoder, which names them. */
    static DelimitedSample ofFile(Bytes start, boolean csv, Settings settings, Function<String, Type> typeParser) {
        return likeliest(csv, settings, each -> new DelimitedSample(List.of(start), csv, true, each, typeParser));
    }

    private static List<List<Cell>> withUsualWidth(List<List<Cell>> lines) {
        return lines.stream().collect(Collectors.groupingBy(List::size)).values().stream()
                .filter(alike -> 2 * alike.size() > lines.size())
                .findFirst()
                .orElse(lines);
    }

    /** A line of units below the header would turn numbers into text, and pass for a row. It is left to the decoder too. */
    private List<List<Cell>> withoutUnits(List<List<Cell>> lines) {
        if (lines.size() < 3
                || lines.stream().anyMatch(line -> line.size() != lines.get(0).size())) {
            return lines;
        }
        List<List<Cell>> rows = lines.subList(2, lines.size());
        int[] numeric = IntStream.range(0, lines.get(0).size())
                .filter(i -> rows.stream().allMatch(row -> isLiteral(row.get(i))))
                .toArray();
        boolean areUnits = numeric.length > 1
                && Arrays.stream(numeric)
                        .noneMatch(i -> isLiteral(lines.get(0).get(i))
                                || isLiteral(lines.get(1).get(i)))
                && Arrays.stream(numeric).anyMatch(i -> !lines.get(1).get(i).isEmpty())
                && !texts(lines.get(1)).stream().allMatch(this::isType);
        return areUnits ? Stream.concat(Stream.of(lines.get(0)), rows.stream()).toList() : lines;
    }

    private static boolean isLiteral(Cell cell) {
        return !InferredScalar.ofLiteral(cell.text().orElse("")).isEmpty();
    }

    private static DelimitedSample likeliest(
            boolean csv, Settings settings, Function<Settings, DelimitedSample> reader) {
        Comparator<DelimitedSample> likelihood = Comparator.comparingInt(DelimitedSample::tabularCount)
                .thenComparingLong(DelimitedSample::typedCount)
                .thenComparingInt(table -> table.typedCount() > 0 ? table.width : 0);
        return (csv ? UntypedLineSplitter.withEachDelimiter(settings) : List.of(settings))
                .stream()
                        .map(reader)
                        .reduce((best, next) ->
                                next.tabularCount() > 0 && likelihood.compare(next, best) > 0 ? next : best)
                        .orElseThrow();
    }

    private long typedCount() {
        return columns(header(), NullablePolicy.AS_SAMPLED).stream()
                .filter(field -> field.type().bare() != SimpleType.STRING)
                .count();
    }

    private List<List<Cell>> lines(Bytes message, boolean csv, int maximumLines) {
        try {
            return SampleTrimmer.of(UntypedLineSplitter.split(message, csv, settings, maximumLines));
        } catch (DataException e) {
            return List.of();
        }
    }

    boolean isEmpty() {
        return messages.isEmpty();
    }

    /** How many messages have the same several columns. */
    int tabularCount() {
        return width > 1 ? messages.size() : 0;
    }

    /** Each message has a header of its own, so the names are a line of text that all of them start with. */
    HeaderRows header() {
        List<String> names = texts(0);
        boolean named = messages.stream()
                        .allMatch(
                                lines -> lines.size() > 1 && texts(lines.get(0)).equals(names))
                && couldBeNames(names);
        if (named && texts(1).stream().allMatch(this::isType)) {
            return HeaderRows.NAMES_AND_TYPES;
        }
        return named && (messages.size() > 1 || !isText(shape(names, messages, 1)))
                ? HeaderRows.NAMES
                : HeaderRows.NONE;
    }

    private boolean couldBeNames(List<String> firstLine) {
        return Set.copyOf(firstLine).size() == width
                // pandas and R write a first column of row numbers, which has no name.
                && firstLine.stream().skip(isFile && width > 1 ? 1 : 0).noneMatch(String::isEmpty)
                && isText(shape(firstLine, List.of(messages.get(0).subList(0, 1)), 0));
    }

    private static boolean isText(InferredType rows) {
        return rows.fields(NullablePolicy.AS_SAMPLED).stream()
                .allMatch(field -> field.type().bare() == SimpleType.STRING);
    }

    private boolean isType(String text) {
        try {
            return typeParser.apply(text).toString().equals(text);
        } catch (PenstockException e) {
            return false;
        }
    }

    List<Field> columns(HeaderRows header, NullablePolicy nulls) {
        if (messages.isEmpty()) {
            return List.of();
        }
        List<String> names = texts(0);
        Predicate<List<List<Cell>>> named = lines -> texts(lines.get(0)).equals(names);
        if (header == HeaderRows.NONE) {
            // A file that was sent line by line has its header as a message. A decoder passes over one that is no row.
            if (messages.get(0).size() == 1 && couldBeNames(names)) {
                InferredType rows =
                        shape(names, messages.stream().filter(named.negate()).toList(), 0);
                if (!isText(rows)) {
                    return rows.fields(nulls);
                }
            }
            return shape(IntStream.rangeClosed(1, width).mapToObj(i -> "c" + i).toList(), messages, 0)
                    .fields(nulls);
        }
        if (header == HeaderRows.NAMES) {
            return shape(names, messages.stream().filter(named).toList(), 1).fields(nulls);
        }
        List<String> types = messages.get(0).size() > 1 ? texts(1) : List.of();
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Field(names.get(i), typeParser.apply(types.get(i))))
                .toList();
    }

    private InferredType shape(List<String> names, List<List<List<Cell>>> tables, int headerLines) {
        InferredType rows = new InferredType();
        List<InferredType> columns = names.stream().map(rows::member).toList();
        tables.stream().flatMap(lines -> lines.stream().skip(headerLines)).forEach(line -> {
            rows.addObject();
            for (int i = 0; i < width; i++) {
                add(line.get(i), columns.get(i));
            }
        });
        return rows;
    }

    private void add(Cell cell, InferredType column) {
        cell.text().ifPresent(text -> {
            String literal = text.toLowerCase(Locale.ROOT);
            if (text.isEmpty()) {
                column.addEmpty();
            } else if (cell.quoted()
                    || InferredScalar.ofLiteral(literal).isEmpty()
                    || (hasDecimalCommas && GROUPED_BY_POINT.matcher(text).matches())) {
                column.addText(text, settings);
            } else {
                column.addLiteral(literal);
            }
        });
    }

    private List<String> texts(int lineOfFirstMessage) {
        return texts(messages.get(0).get(lineOfFirstMessage));
    }

    private static List<String> texts(List<Cell> line) {
        return line.stream().map(cell -> cell.text().orElse("").strip()).toList();
    }
}
