package dev.penstock.internal.format.output;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.EncoderContext;
import dev.penstock.internal.format.EscapingRule;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.TupleCells;
import dev.penstock.internal.format.output.RowEncoder.RowDelimiters;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.BackslashEscapes;
import dev.penstock.internal.format.text.DynamicPrinters;
import dev.penstock.internal.format.text.JsonPrinters;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.util.List;
import java.util.function.Function;

/** Encoders for TSV, CSV and the other formats that put values between delimiters. */
public final class DelimitedEncoders {
    private DelimitedEncoders() {}

    public static Encoder tsv(EncoderContext context, HeaderRows header, boolean raw) {
        Settings settings = context.settings();
        RowDelimiters shape = RowDelimiters.line("\t", settings.get(FormatSettings.TSV_WRITE_CRLF) ? "\r\n" : "\n");
        return table(context, header, context.fields(), shape, type -> tsvPrinter(type, settings, raw));
    }

    public static Encoder tskv(EncoderContext context) {
        Function<Type, ValuePrinter> printer = type -> tsvPrinter(type, context.settings(), false);
        ValuePrinter strings = printer.apply(SimpleType.STRING);
        List<String> labels = context.fields().stream()
                .map(field -> RowEncoder.spell(field.name(), strings).replace("=", "\\=") + "=")
                .toList();
        return new RowEncoder(context, "", new RowDelimiters("", labels, "\t", "\n", ""), printer);
    }

    public static Encoder csv(EncoderContext context, HeaderRows header) {
        Settings settings = context.settings();
        RowDelimiters shape = RowDelimiters.line(
                settings.get(FormatSettings.CSV_DELIMITER).toString(),
                settings.get(FormatSettings.CSV_WRITE_CRLF) ? "\r\n" : "\n");
        List<Field> cells = context.fields().stream()
                .flatMap(field -> TupleCells.of(field).stream())
                .toList();
        return table(context, header, cells, shape, type -> csvPrinter(type, settings));
    }

    public static Encoder customSeparated(EncoderContext context, HeaderRows header) {
        Settings settings = context.settings();
        RowDelimiters shape = new RowDelimiters(
                settings.get(FormatSettings.CUSTOM_BEFORE_ROW),
                List.of(),
                settings.get(FormatSettings.CUSTOM_FIELD_DELIMITER),
                settings.get(FormatSettings.CUSTOM_AFTER_ROW),
                settings.get(FormatSettings.CUSTOM_BETWEEN_ROWS));
        Function<Type, ValuePrinter> printer =
                type -> switch (EscapingRule.named(settings.get(FormatSettings.CUSTOM_ESCAPING))) {
                    case ESCAPED -> tsvPrinter(type, settings, false);
                    case RAW -> tsvPrinter(type, settings, true);
                    case QUOTED -> ValuePrinters.quoted(type, settings);
                    case CSV -> csvPrinter(type, settings);
                    case JSON -> JsonPrinters.flat(type, settings);
                };
        RowDelimiters headerShape = new RowDelimiters(
                shape.opening(), List.of(), shape.separator(), shape.closing() + shape.betweenRows(), "");
        return new RowEncoder(
                context.output(),
                settings.get(FormatSettings.CUSTOM_BEFORE_RESULT)
                        + RowEncoder.header(header, context.fields(), headerShape, printer.apply(SimpleType.STRING)),
                shape,
                context.mapTypes(printer),
                RowEncoder.Totals.HIDDEN,
                (rowCount, elapsed, read) -> settings.get(FormatSettings.CUSTOM_AFTER_RESULT));
    }

    public static Encoder values(EncoderContext context) {
        RowDelimiters shape = new RowDelimiters("(", List.of(), ",", ")", ",");
        return new RowEncoder(context, "", shape, type -> ValuePrinters.quoted(type, context.settings()));
    }

    /** RawBLOB: the bytes of the strings, with nothing between them. */
    public static Encoder blob(EncoderContext context) {
        return new RowEncoder(context, "", RowDelimiters.line("", ""), type -> {
            if (!type.bare().isText()) {
                throw PenstockException.unsupported("Writing a column of type " + type + " as RawBLOB");
            }
            return ValuePrinters.orNull(type, "", ValuePrinters.plain(type.bare(), context.settings()));
        });
    }

    /** Null: no bytes at all. */
    public static Encoder nothing(EncoderContext context) {
        return new RowEncoder(
                context.output(),
                "",
                RowDelimiters.line("", ""),
                List.of(),
                RowEncoder.Totals.HIDDEN,
                RowEncoder.NO_FOOTER);
    }

    /** Totals and extremes each follow an empty line. */
    private static Encoder table(
            EncoderContext context,
            HeaderRows header,
            List<Field> headerCells,
            RowDelimiters shape,
            Function<Type, ValuePrinter> printer) {
        String head = RowEncoder.header(header, headerCells, shape, printer.apply(SimpleType.STRING));
        List<ValuePrinter> printers = context.mapTypes(printer);
        RowDelimiters totals = new RowDelimiters("\n", List.of(), shape.separator(), shape.closing(), "");
        return new RowEncoder(
                context.output(),
                head,
                shape,
                printers,
                new RowEncoder.Totals("", totals, printers, List.of(totals, shape)),
                RowEncoder.NO_FOOTER);
    }

    private static ValuePrinter tsvPrinter(Type type, Settings settings, boolean raw) {
        Type bare = type.bare();
        if (bare.isDynamic()) {
            return DynamicPrinters.of(settings.get(FormatSettings.TSV_NULL), own -> tsvPrinter(own, settings, raw));
        }
        ValuePrinter present = ValuePrinters.isFreeText(bare) && !raw
                ? ValuePrinters.text(bare, BackslashEscapes::escape)
                : ValuePrinters.plain(bare, settings);
        if (bare instanceof JsonType && !raw) {
            present = RowEncoder.rewritten(present, BackslashEscapes::escape);
        }
        return ValuePrinters.orNull(type, settings.get(FormatSettings.TSV_NULL), present);
    }

    private static ValuePrinter csvPrinter(Type type, Settings settings) {
        Type bare = type.bare();
        if (bare.isDynamic()) {
            // A tuple must stay in the one cell that its column has.
            return DynamicPrinters.of(
                    settings.get(FormatSettings.CSV_NULL),
                    own -> own instanceof TupleType
                            ? RowEncoder.rewritten(ValuePrinters.plain(own, settings), DelimitedEncoders::writeQuoted)
                            : csvPrinter(own, settings));
        }
        if (bare instanceof TupleType tuple) {
            ValuePrinter cells = ValuePrinters.joined(
                    tuple.elements().stream()
                            .map(element -> csvPrinter(element, settings))
                            .toList(),
                    settings.get(FormatSettings.CSV_DELIMITER).toString());
            return ValuePrinters.orNull(type, settings.get(FormatSettings.CSV_NULL), cells);
        }
        ValuePrinter present = ValuePrinters.plain(bare, settings);
        if (!bare.isNumber() && bare.kind() != TypeKind.INTERVAL && !bare.isWideNumber()) {
            present = RowEncoder.rewritten(present, DelimitedEncoders::writeQuoted);
        }
        return ValuePrinters.orNull(type, settings.get(FormatSettings.CSV_NULL), present);
    }

    private static void writeQuoted(byte[] bytes, int from, int to, BytesColumn output) {
        output.write((byte) '"');
        int written = from;
        for (int quote = Ascii.find(bytes, from, to, '"', '"');
                quote < to;
                quote = Ascii.find(bytes, quote + 1, to, '"', '"')) {
            output.write(bytes, written, quote + 1);
            written = quote;
        }
        output.write(bytes, written, to);
        output.write((byte) '"');
    }
}
