package dev.penstock.internal.format.output;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.HeaderRows;
import dev.penstock.internal.format.TupleCells;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.BackslashEscapes;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Function;

/** Encoders for TSV, CSV and the other formats that put values between delimiters. */
public final class DelimitedEncoders {
    private DelimitedEncoders() {}

    public static Encoder tsv(
            List<Field> fields, Settings settings, OutputStream output, HeaderRows header, boolean raw) {
        RowEncoder.RowDelimiters shape =
                RowEncoder.RowDelimiters.line("\t", settings.get(FormatSettings.TSV_WRITE_CRLF) ? "\r\n" : "\n");
        String head = RowEncoder.header(header, fields, shape, tsvPrinter(SimpleType.STRING, settings, raw));
        return table(fields, output, head, shape, type -> tsvPrinter(type, settings, raw));
    }

    public static Encoder tskv(List<Field> fields, Settings settings, OutputStream output) {
        ValuePrinter strings = tsvPrinter(SimpleType.STRING, settings, false);
        List<String> labels = fields.stream()
                .map(field -> RowEncoder.spell(field.name(), strings).replace("=", "\\=") + "=")
                .toList();
        return encoder(
                fields,
                output,
                "",
                new RowEncoder.RowDelimiters("", labels, "\t", "\n", ""),
                type -> tsvPrinter(type, settings, false));
    }

    public static Encoder csv(List<Field> fields, Settings settings, OutputStream output, HeaderRows header) {
        RowEncoder.RowDelimiters shape = RowEncoder.RowDelimiters.line(
                settings.get(FormatSettings.CSV_DELIMITER).toString(),
                settings.get(FormatSettings.CSV_WRITE_CRLF) ? "\r\n" : "\n");
        List<Field> cells =
                fields.stream().flatMap(field -> TupleCells.of(field).stream()).toList();
        String head = RowEncoder.header(header, cells, shape, csvPrinter(SimpleType.STRING, settings));
        return table(fields, output, head, shape, type -> csvPrinter(type, settings));
    }

    public static Encoder values(List<Field> fields, Settings settings, OutputStream output) {
        return encoder(
                fields,
                output,
                "",
                new RowEncoder.RowDelimiters("(", List.of(), ",", ")", ","),
                type -> ValuePrinters.quoted(type, settings));
    }

    /** RawBLOB: the bytes of the strings, with nothing between them. */
    public static Encoder blob(List<Field> fields, Settings settings, OutputStream output) {
        for (Field field : fields) {
            if (!field.type().bare().isText()) {
                throw PenstockException.unsupported("Writing a column of type " + field.type() + " as RawBLOB");
            }
        }
        return encoder(
                fields,
                output,
                "",
                RowEncoder.RowDelimiters.line("", ""),
                type -> ValuePrinters.orNull(type, "", ValuePrinters.plain(type.bare(), settings)));
    }

    /** Null: no bytes at all. */
    public static Encoder nothing(OutputStream output) {
        return new RowEncoder(output, "", RowEncoder.RowDelimiters.line("", ""), List.of(), RowEncoder.NO_FOOTER);
    }

    /** Totals follow an empty line. */
    private static Encoder table(
            List<Field> fields,
            OutputStream output,
            String header,
            RowEncoder.RowDelimiters shape,
            Function<Type, ValuePrinter> printer) {
        List<ValuePrinter> printers =
                fields.stream().map(Field::type).map(printer).toList();
        RowEncoder.RowDelimiters totals =
                new RowEncoder.RowDelimiters("\n", List.of(), shape.separator(), shape.closing(), "");
        return new RowEncoder(
                output, header, shape, printers, new RowEncoder.Totals("", totals, printers), RowEncoder.NO_FOOTER);
    }

    private static Encoder encoder(
            List<Field> fields,
            OutputStream output,
            String header,
            RowEncoder.RowDelimiters shape,
            Function<Type, ValuePrinter> printer) {
        return new RowEncoder(
                output,
                header,
                shape,
                fields.stream().map(Field::type).map(printer).toList(),
                RowEncoder.NO_FOOTER);
    }

    private static ValuePrinter tsvPrinter(Type type, Settings settings, boolean raw) {
        Type bare = type.bare();
        ValuePrinter present = ValuePrinters.isFreeText(bare) && !raw
                ? ValuePrinters.text(bare, BackslashEscapes::escape)
                : ValuePrinters.plain(bare, settings);
        return ValuePrinters.orNull(type, settings.get(FormatSettings.TSV_NULL), present);
    }

    private static ValuePrinter csvPrinter(Type type, Settings settings) {
        Type bare = type.bare();
        if (bare instanceof TupleType tuple) {
            ValuePrinter cells = ValuePrinters.joined(
                    tuple.elements().stream()
                            .map(element -> csvPrinter(element, settings))
                            .toList(),
                    settings.get(FormatSettings.CSV_DELIMITER).toString());
            return ValuePrinters.orNull(type, settings.get(FormatSettings.CSV_NULL), cells);
        }
        ValuePrinter present = ValuePrinters.plain(bare, settings);
        if (!bare.isNumber() && bare.kind() != TypeKind.INTERVAL && bare.kind() != TypeKind.WIDE_INTEGER) {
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
