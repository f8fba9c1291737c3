package dev.penstock.internal.format.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.text.Ascii;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Suggests the likely cause of a CSV or TSV line that was refused, as a sentence to append to the error. */
final class BadLineAdvice {
    private static final Pattern TOTAL = Pattern.compile("(?i)\\s*(grand |sub)?(totals?|sum|summe|gesamt)\\b");

    private final DelimitedDialect dialect;
    private final byte[] bytes;
    private final LineCells cells;
    private final List<InputField> fields;

    BadLineAdvice(DelimitedDialect dialect, byte[] bytes, LineCells cells, List<InputField> fields) {
        this.dialect = dialect;
        this.bytes = bytes;
        this.cells = cells;
        this.fields = fields;
    }

    String forHeader() {
        String delimiter = dialect.advice(bytes, cells);
        return delimiter.isEmpty() ? title() : delimiter;
    }

    String forValue(boolean firstRow, boolean belowHeader) {
        if (isTotal()) {
            return total();
        }
        if (!firstRow) {
            return "";
        }
        if (belowHeader) {
            boolean digits = IntStream.range(cells.start(0), cells.end(cells.size() - 1))
                    .anyMatch(at -> Ascii.isDigit(bytes[at]));
            return digits ? "" : ". If this line holds units or more of the header, remove it";
        }
        String delimiter = dialect.advice(bytes, cells);
        if (!delimiter.isEmpty() && fields.get(0).type().bare().isNumber()) {
            return delimiter;
        }
        boolean wordy = IntStream.range(0, cells.size())
                .allMatch(cell -> cells.start(cell) < cells.end(cell) && Ascii.isLetter(bytes[cells.start(cell)]));
        return wordy ? ". If this line is a header, use the WithNames form of the format" : "";
    }

    String forWidth(int expected, boolean firstLine) {
        String delimiter = dialect.advice(bytes, cells);
        if (!delimiter.isEmpty()) {
            return delimiter;
        }
        if (isTotal()) {
            return total();
        }
        if (firstLine && cells.size() < expected) {
            return title();
        }
        if (cells.size() > expected && hasCommaInNumber()) {
            return ". If numbers have decimal commas or commas between thousands, put them in quotes";
        }
        return ". Set " + dialect.options.variableWidth().name() + " = 1 to allow that";
    }

    private String title() {
        return ". If a title stands above the data, skip its lines with "
                + dialect.options.skipLines().name();
    }

    private static String total() {
        return ". If this line holds totals, remove it, or set " + FormatSettings.ALLOW_ERRORS_NUMBER.name() + " = 1";
    }

    private boolean isTotal() {
        return TOTAL.matcher(new String(bytes, cells.start(0), cells.end(0) - cells.start(0), UTF_8))
                .lookingAt();
    }

    private boolean hasCommaInNumber() {
        return fields.stream().map(field -> field.type().bare()).anyMatch(type -> type.isNumber() && !type.isInteger())
                && IntStream.range(1, cells.size())
                        .filter(cell ->
                                cells.end(cell) > cells.start(cell) && cells.end(cell - 1) > cells.start(cell - 1))
                        .map(cells::start)
                        .anyMatch(
                                at -> Ascii.isDigit(bytes[at - 2]) && bytes[at - 1] == ',' && Ascii.isDigit(bytes[at]));
    }
}
