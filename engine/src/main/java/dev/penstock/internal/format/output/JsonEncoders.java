package dev.penstock.internal.format.output;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.output.RowEncoder.RowDelimiters;
import dev.penstock.internal.format.output.RowEncoder.Totals;
import dev.penstock.internal.format.text.JsonPrinters;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.spi.RowsAndBytes;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** Encoders for the JSON formats. In those named Strings, each value is a string that holds its plain text. */
public final class JsonEncoders {
    private static final int VALUE_DEPTH = 3;

    private JsonEncoders() {}

    /** JSONEachRow: an object on each line. */
    public static Encoder eachRow(EncoderContext context, boolean strings) {
        JsonPrinters json =
                new JsonPrinters(context.settings(), context.settings().get(FormatSettings.JSON_VALIDATE_UTF8));
        List<String> labels = context.fields().stream()
                .map(field -> json.string(field.name()) + ":")
                .toList();
        Function<Type, ValuePrinter> printer = printer(json, strings, JsonPrinters.FLAT);
        if (!context.settings().get(FormatSettings.JSON_ARRAY_OF_ROWS)) {
            return new RowEncoder(context, "", new RowDelimiters("{", labels, ",", "}\n", ""), printer);
        }
        RowDelimiters shape = new RowDelimiters("{", labels, ",", "}", ",\n");
        return new RowEncoder(
                context.output(),
                "[\n",
                shape,
                context.mapTypes(printer),
                Totals.HIDDEN,
                (rows, elapsed, read) -> "\n]\n");
    }

    /** JSONCompactEachRow: an array on each line. */
    public static Encoder compactEachRow(EncoderContext context, HeaderRows header, boolean strings) {
        JsonPrinters json =
                new JsonPrinters(context.settings(), context.settings().get(FormatSettings.JSON_VALIDATE_UTF8));
        RowDelimiters shape = new RowDelimiters("[", List.of(), ", ", "]\n", "");
        String head = RowEncoder.header(header, context.fields(), shape, json.asString(SimpleType.STRING));
        return new RowEncoder(context, head, shape, printer(json, strings, JsonPrinters.FLAT));
    }

    /** JSON and JSONCompact: one document, with the columns' types before the rows. */
    public static Encoder document(EncoderContext context, boolean compact, boolean strings) {
        Settings settings = context.settings();
        JsonPrinters json = new JsonPrinters(settings, true);
        String head = context.fields().stream()
                .map(field -> "\t\t{\n\t\t\t\"name\": %s,\n\t\t\t\"type\": %s\n\t\t}"
                        .formatted(
                                json.string(field.name()),
                                json.string(field.type().toString())))
                .collect(joining(",\n", "{\n\t\"meta\":\n\t[\n", "\n\t],\n\n\t\"data\":\n\t[\n"));
        List<String> labels = context.fields().stream()
                .map(field -> "\t\t\t" + json.string(field.name()) + ": ")
                .toList();
        RowDelimiters shape = compact
                ? new RowDelimiters("\t\t[", List.of(), ", ", "]", ",\n")
                : new RowDelimiters("\t\t{\n", labels, ",\n", "\n\t\t}", ",\n");
        int depth = compact || !settings.get(FormatSettings.JSON_PRETTY_PRINT) ? JsonPrinters.FLAT : VALUE_DEPTH;
        RowDelimiters totals = compact
                ? new RowDelimiters(",\n\n\t\"totals\": [", List.of(), ", ", "]", "")
                : new RowDelimiters(
                        ",\n\n\t\"totals\":\n\t{\n",
                        labels.stream().map(label -> label.substring(1)).toList(),
                        ",\n",
                        "\n\t}",
                        "");
        return new RowEncoder(
                context.output(),
                head,
                shape,
                context.mapTypes(printer(json, strings, depth)),
                new Totals(
                        "\n\t]",
                        totals,
                        context.mapTypes(printer(json, strings, depth == VALUE_DEPTH ? depth - 1 : depth)),
                        List.of(
                                extreme(",\n\n\t\"extremes\":\n\t{\n\t\t\"min\":", shape, ",\n"),
                                extreme("\t\t\"max\":", shape, "\n\t}"))),
                (rowCount, elapsed, read) -> ",\n\n\t\"rows\": " + rowCount
                        + (settings.get(FormatSettings.WRITE_STATISTICS) ? statistics(elapsed, read) : "") + "\n}\n");
    }

    /** An array stays on the line of its key, and an object starts on the next. */
    private static RowDelimiters extreme(String key, RowDelimiters row, String end) {
        String opening = row.labels().isEmpty() ? " [" : "\n" + row.opening();
        return new RowDelimiters(key + opening, row.labels(), row.separator(), row.closing() + end, "");
    }

    private static String statistics(Duration elapsed, RowsAndBytes read) {
        String seconds =
                BigDecimal.valueOf(elapsed.toNanos(), 9).stripTrailingZeros().toPlainString();
        return ",\n\n\t\"statistics\":\n\t{\n\t\t\"elapsed\": " + seconds + ",\n\t\t\"rows_read\": " + read.rows()
                + ",\n\t\t\"bytes_read\": " + read.bytes() + "\n\t}";
    }

    private static Function<Type, ValuePrinter> printer(JsonPrinters json, boolean strings, int depth) {
        return type -> strings ? json.asString(type) : json.of(type, depth);
    }
}
