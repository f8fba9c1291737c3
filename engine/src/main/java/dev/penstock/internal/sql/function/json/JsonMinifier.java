package dev.penstock.internal.sql.function.json;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.text.ValuePrinter;
import dev.penstock.internal.format.text.ValuePrinters;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.DoubleFunction;

/** Writes a value again without its spaces. ClickHouse has three ways, which differ in floats and escapes. */
final class JsonMinifier {
    private static final ValuePrinter FLOATS = ValuePrinters.plain(FLOAT64);

    /** As {@code JSONExtractRaw} writes. */
    static final JsonMinifier RAW =
            new JsonMinifier(JsonMinifier::plain, HexFormat.of().withUpperCase(), true);

    /** As {@code JSON_QUERY} writes. */
    static final JsonMinifier QUERY = new JsonMinifier(JsonMinifier::shortest, HexFormat.of(), false);

    /** As {@code JSONMergePatch} writes. */
    static final JsonMinifier MERGED =
            new JsonMinifier(JsonMinifier::withPoint, HexFormat.of().withUpperCase(), false);

    private final DoubleFunction<String> floats;
    private final HexFormat hex;
    private final boolean escapesSeparators;

    private JsonMinifier(DoubleFunction<String> floats, HexFormat hex, boolean escapesSeparators) {
        this.floats = floats;
        this.hex = hex;
        this.escapesSeparators = escapesSeparators;
    }

    Bytes write(JsonValue value) {
        Bytes plain = value.plainText();
        return plain != null
                ? plain
                : Bytes.of(append(value, new StringBuilder()).toString());
    }

    /** A string without its quotes, and any other value as JSON. */
    Bytes unquoted(JsonValue value) {
        return value.form() == JsonValue.Form.STRING ? value.string() : write(value);
    }

    StringBuilder append(JsonValue value, StringBuilder output) {
        return switch (value.form()) {
            case NULL -> output.append("null");
            case BOOL -> output.append(value.isTrue());
            case INT64 -> output.append(value.integer());
            case UINT64 -> output.append(Long.toUnsignedString(value.integer()));
            case DOUBLE -> {
                String digits = value.wideInteger();
                yield output.append(digits == null ? floats.apply(value.floating()) : digits);
            }
            case STRING -> appendString(value.string(), output);
            case ARRAY -> appendChildren(value, false, output.append('[')).append(']');
            case OBJECT -> appendChildren(value, true, output.append('{')).append('}');
        };
    }

    private StringBuilder appendChildren(JsonValue container, boolean withKeys, StringBuilder output) {
        String separator = "";
        for (JsonValue child : container.children()) {
            output.append(separator);
            append(child, withKeys ? appendString(child.key(), output).append(':') : output);
            separator = ",";
        }
        return output;
    }

    StringBuilder appendString(Bytes bytes, StringBuilder output) {
        String text = bytes.toString();
        output.append('"');
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            int escape = "\"\\\b\f\n\r\t".indexOf(character);
            if (escape >= 0) {
                output.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (character < ' ' || (escapesSeparators && (character == 0x2028 || character == 0x2029))) {
                output.append("\\u").append(hex.toHexDigits(character));
            } else {
                output.append(character);
            }
        }
        return output.append('"');
    }

    private static String plain(double number) {
        return FLOATS.printBoxed(FLOAT64, number).toString();
    }

    private static String withPoint(double number) {
        String text = plain(number);
        return text.contains(".") || text.contains("e") ? text : text + ".0";
    }

    /** With an exponent only where that is shorter. */
    private static String shortest(double number) {
        if (number == 0) {
            return plain(number);
        }
        BigDecimal digits = new BigDecimal(plain(number)).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        String scientific = digits.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                + String.format(Locale.ROOT, "e%+03d", exponent);
        String fixed = (digits.scale() < 0 ? new BigDecimal(number) : digits).toPlainString();
        return fixed.length() <= scientific.length() ? fixed : scientific;
    }
}
