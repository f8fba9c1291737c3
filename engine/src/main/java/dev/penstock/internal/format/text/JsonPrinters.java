package dev.penstock.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Makes the printers of JSON values for one encoder. */
public final class JsonPrinters {
    /** The depth of a value that is written on one line. */
    public static final int FLAT = -1;

    private final Settings settings;
    private final boolean escapesSlashes;
    private final boolean repairsUtf8;

    public JsonPrinters(Settings settings, boolean repairsUtf8) {
        this.settings = settings;
        this.repairsUtf8 = repairsUtf8;
        escapesSlashes = settings.get(FormatSettings.JSON_ESCAPE_SLASHES);
    }

    /** Prints a value on one line. */
    public static ValuePrinter flat(Type type, Settings settings) {
        return new JsonPrinters(settings, false).of(type, FLAT);
    }

    public String string(String text) {
        return of(SimpleType.STRING, FLAT)
                .printBoxed(SimpleType.STRING, Bytes.of(text))
                .toString();
    }

    /** Prints a value's plain text as a string. */
    public ValuePrinter asString(Type type) {
        return ValuePrinters.isFreeText(type.withoutLowCardinality())
                ? ValuePrinters.text(type.bare(), this::writeString)
                : ValuePrinters.through(ValuePrinters.forPrettyFormats(type, settings), this::writeString);
    }

    /** Containers spread over lines, unless the depth, which counts the tabs before the value's line, is {@link #FLAT}. */
    public ValuePrinter of(Type type, int depth) {
        Type bare = type.bare();
        if (bare instanceof JsonType json) {
            return ValuePrinters.orNull(type, "null", new JsonDocumentPrinter(json, this, depth));
        }
        if (bare.isDynamic()) {
            return DynamicPrinters.of("null", own -> of(own, depth));
        }
        ValuePrinter plain = ValuePrinters.plain(bare, settings);
        ValuePrinter present = switch (bare.kind()) {
            case NOTHING -> (column, row, output) -> output.writeAscii("null");
            case BOOL -> ValuePrinters.plain(bare);
            case INTEGER ->
                quotedIf(
                        ((IntegerType) bare).bits() == Long.SIZE && settings.get(FormatSettings.JSON_QUOTE_INTEGERS),
                        plain);
            case INTERVAL, WIDE_INTEGER -> quotedIf(settings.get(FormatSettings.JSON_QUOTE_INTEGERS), plain);
            case DECIMAL, WIDE_DECIMAL -> quotedIf(settings.get(FormatSettings.JSON_QUOTE_DECIMALS), plain);
            case FLOAT -> floating(bare, plain);
            case STRING, FIXED_STRING, ENUM -> ValuePrinters.text(bare, this::writeString);
            case ARRAY -> array((ArrayType) bare, depth);
            case MAP -> map((MapType) bare, depth);
            case TUPLE -> tuple((TupleType) bare, depth);
            default -> quotedIf(true, plain);
        };
        return ValuePrinters.orNull(type, "null", present);
    }

    private static ValuePrinter quotedIf(boolean quoted, ValuePrinter printer) {
        return quoted ? ValuePrinters.between('"', printer, '"') : printer;
    }

    private ValuePrinter floating(Type type, ValuePrinter plain) {
        ValuePrinter finite =
                quotedIf(type == FloatType.FLOAT64 && settings.get(FormatSettings.JSON_QUOTE_FLOATS), plain);
        ValuePrinter other = settings.get(FormatSettings.JSON_QUOTE_DENORMALS)
                ? quotedIf(true, plain)
                : of(SimpleType.NOTHING, FLAT);
        return (column, row, output) ->
                (Double.isFinite(((DoubleColumn) column).getDouble(row)) ? finite : other).print(column, row, output);
    }

    private ValuePrinter array(ArrayType type, int depth) {
        int own = type.element().isContainer() || type.element() instanceof JsonType ? depth : FLAT;
        return list('[', labelled(lineStart(inner(own)), of(type.element(), inner(own))), ']', own);
    }

    private ValuePrinter map(MapType type, int depth) {
        List<ValuePrinter> entry =
                List.of(labelled(lineStart(inner(depth)), asString(type.key())), of(type.value(), inner(depth)));
        return list('{', ValuePrinters.joined(entry, colon(depth)), '}', depth);
    }

    private static ValuePrinter list(char opening, ValuePrinter item, char closing, int depth) {
        ValuePrinter items = ValuePrinters.separated(item);
        String lastLine = lineStart(depth);
        return ValuePrinters.between(
                opening,
                (column, row, output) -> {
                    items.print(column, row, output);
                    if (((ArrayColumn) column).end(row) > ((ArrayColumn) column).start(row)) {
                        output.writeAscii(lastLine);
                    }
                },
                closing);
    }

    private ValuePrinter tuple(TupleType type, int depth) {
        boolean object = type.isNamed() && settings.get(FormatSettings.JSON_WRITE_TUPLES_AS_OBJECTS);
        ValuePrinter elements = ValuePrinters.joined(
                IntStream.range(0, type.elements().size())
                        .mapToObj(i -> labelled(
                                lineStart(inner(depth))
                                        + (object ? string(type.names().get(i)) + colon(depth) : ""),
                                of(type.elements().get(i), inner(depth))))
                        .toList(),
                ",");
        String end = lineStart(depth) + (object ? "}" : "]");
        return labelled(object ? "{" : "[", (column, row, output) -> {
            elements.print(column, row, output);
            output.writeAscii(end);
        });
    }

    private static ValuePrinter labelled(String label, ValuePrinter printer) {
        byte[] bytes = label.getBytes(UTF_8);
        return (column, row, output) -> {
            output.write(bytes, 0, bytes.length);
            printer.print(column, row, output);
        };
    }

    private static int inner(int depth) {
        return depth == FLAT ? FLAT : depth + 1;
    }

    static String lineStart(int depth) {
        return depth == FLAT ? "" : "\n" + "\t".repeat(depth);
    }

    static String colon(int depth) {
        return depth == FLAT ? ":" : ": ";
    }

    void writeString(byte[] bytes, int from, int to, BytesColumn output) {
        output.write((byte) '"');
        if (repairsUtf8 && !InvalidUtf8Escapes.isAscii(bytes, from, to)) {
            byte[] valid = new String(bytes, from, to - from, UTF_8).getBytes(UTF_8);
            writeEscaped(valid, 0, valid.length, output);
        } else {
            writeEscaped(bytes, from, to, output);
        }
        output.write((byte) '"');
    }

    private void writeEscaped(byte[] bytes, int from, int to, BytesColumn output) {
        int written = from;
        for (int at = from; at < to; at++) {
            int character = bytes[at] & 0xFF;
            if (character < ' ' || character == '"' || character == '\\' || (character == '/' && escapesSlashes)) {
                output.write(bytes, written, at);
                int known = "\"\\/\b\f\n\r\t".indexOf(character);
                output.write((byte) '\\');
                if (known >= 0) {
                    output.write((byte) "\"\\/bfnrt".charAt(known));
                } else {
                    output.writeAscii("u00" + HexFormat.of().withUpperCase().toHexDigits(bytes[at]));
                }
                written = at + 1;
            } else if (character == 0xE2
                    && at + 2 < to
                    && bytes[at + 1] == (byte) 0x80
                    && (bytes[at + 2] & 0xFE) == 0xA8) {
                // JavaScript takes these two separators for line ends.
                output.write(bytes, written, at);
                output.writeAscii(bytes[at + 2] == (byte) 0xA8 ? "\\u2028" : "\\u2029");
                written = at + 3;
            }
        }
        output.write(bytes, written, to);
    }
}
