package dev.penstock.internal.format.output;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.text.ValuePrinter;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/** Encoders for the JSON formats. In those named Strings, each value is a string that holds its plain text. */
public final class JsonEncoders {
    private static final int VALUE_DEPTH = 3;

    private JsonEncoders() {}

    /** JSONEachRow: an object on each line. */
    public static Encoder eachRow(List<Field> fields, Settings settings, OutputStream output, boolean strings) {
        JsonPrinters json = new JsonPrinters(settings, settings.get(FormatSettings.JSON_VALIDATE_UTF8));
        List<String> labels =
                fields.stream().map(field -> json.string(field.name()) + ":").toList();
        List<ValuePrinter> printers = printers(fields, json, strings, JsonPrinters.FLAT);
        if (settings.get(FormatSettings.JSON_ARRAY_OF_ROWS)) {
            return new RowEncoder(
                    output,
                    "[\n",
                    new RowEncoder.RowDelimiters("{", labels, ",", "}", ",\n"),
                    printers,
                    (rowCount, elapsed) -> "\n]\n");
        }
        return new RowEncoder(
                output, "", new RowEncoder.RowDelimiters("{", labels, ",", "}\n", ""), printers, RowEncoder.NO_FOOTER);
    }

    /** JSONCompactEachRow: an array on each line. */
    public static Encoder compactEachRow(
            List<Field> fields, Settings settings, OutputStream output, HeaderRows header, boolean strings) {
        JsonPrinters json = new JsonPrinters(settings, settings.get(FormatSettings.JSON_VALIDATE_UTF8));
        RowEncoder.RowDelimiters shape = new RowEncoder.RowDelimiters("[", List.of(), ", ", "]\n", "");
        String head = RowEncoder.header(header, fields, shape, json.asString(SimpleType.STRING));
        return new RowEncoder(
                output, head, shape, printers(fields, json, strings, JsonPrinters.FLAT), RowEncoder.NO_FOOTER);
    }

    /** JSON and JSONCompact: one document, with the columns' types before the rows. */
    public static Encoder document(
            List<Field> fields, Settings settings, OutputStream output, boolean compact, boolean strings) {
        JsonPrinters json = new JsonPrinters(settings, true);
        String head = fields.stream()
                .map(field -> "\t\t{\n\t\t\t\"name\": %s,\n\t\t\t\"type\": %s\n\t\t}"
                        .formatted(
                                json.string(field.name()),
                                json.string(field.type().toString())))
                .collect(joining(",\n", "{\n\t\"meta\":\n\t[\n", "\n\t],\n\n\t\"data\":\n\t[\n"));
        List<String> labels = fields.stream()
                .map(field -> "\t\t\t" + json.string(field.name()) + ": ")
                .toList();
        RowEncoder.RowDelimiters shape = compact
                ? new RowEncoder.RowDelimiters("\t\t[", List.of(), ", ", "]", ",\n")
                : new RowEncoder.RowDelimiters("\t\t{\n", labels, ",\n", "\n\t\t}", ",\n");
        int depth = compact || !settings.get(FormatSettings.JSON_PRETTY_PRINT) ? JsonPrinters.FLAT : VALUE_DEPTH;
        RowEncoder.RowDelimiters totals = compact
                ? new RowEncoder.RowDelimiters(",\n\n\t\"totals\": [", List.of(), ", ", "]", "")
                : new RowEncoder.RowDelimiters(
                        ",\n\n\t\"totals\":\n\t{\n",
                        labels.stream().map(label -> label.substring(1)).toList(),
                        ",\n",
                        "\n\t}",
                        "");
        return new RowEncoder(
                output,
                head,
                shape,
                printers(fields, json, strings, depth),
                new RowEncoder.Totals(
                        "\n\t]", totals, printers(fields, json, strings, depth == VALUE_DEPTH ? depth - 1 : depth)),
                (rowCount, elapsed) -> ",\n\n\t\"rows\": " + rowCount
                        + (settings.get(FormatSettings.WRITE_STATISTICS) ? statistics(elapsed) : "") + "\n}\n");
    }

    private static String statistics(Duration elapsed) {
        String seconds =
                BigDecimal.valueOf(elapsed.toNanos(), 9).stripTrailingZeros().toPlainString();
        return ",\n\n\t\"statistics\":\n\t{\n\t\t\"elapsed\": " + seconds + "\n\t}";
    }

    private static List<ValuePrinter> printers(List<Field> fields, JsonPrinters json, boolean strings, int depth) {
        return fields.stream()
                .map(field -> strings ? json.asString(field.type()) : json.of(field.type(), depth))
                .toList();
    }
}
