package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.error.DataException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A value that has been read before its type is known: JSON, or a SQL literal of numbers, strings and arrays.
 *
 * @param text the bytes of a string, or the spelling of a number or a Bool
 * @param keys of an object, one for each child
 */
record UntypedValue(Form form, Bytes text, List<String> keys, List<UntypedValue> children) {
    enum Form {
        NULL,
        BOOL,
        NUMBER,
        STRING,
        ARRAY,
        OBJECT
    }

    static final int MAXIMUM_DEPTH = 256;

    /** Each level may become a level of a type, and those are limited too. */
    private static final int MAXIMUM_ARRAY_DEPTH = 25;

    static UntypedValue scalar(Form form, Bytes text) {
        return new UntypedValue(form, text, List.of(), List.of());
    }

    /** Reads the value that comes next. A string may be in either kind of quotes if it is a literal. */
    static UntypedValue read(TextCursor input, JsonSyntax syntax, boolean isLiteral) {
        return read(input, syntax, isLiteral, 0, 0);
    }

    private static UntypedValue read(TextCursor input, JsonSyntax syntax, boolean isLiteral, int depth, int arrays) {
        int first = input.peekAfterWhitespace();
        if (first == '"' || (first == '\'' && isLiteral)) {
            if (first == '"') {
                syntax.readString(input);
            } else {
                BackslashEscapes.readQuoted(input);
            }
            return scalar(Form.STRING, token(input));
        }
        if (first != '[' && first != '{') {
            JsonSyntax.readLiteral(input);
            Form form = switch (Ascii.lowerCase(first)) {
                case 'n' -> Form.NULL;
                case 't', 'f' -> Form.BOOL;
                default -> Form.NUMBER;
            };
            return scalar(form, token(input));
        }
        boolean isObject = first == '{';
        if (depth == MAXIMUM_DEPTH || (!isObject && arrays == MAXIMUM_ARRAY_DEPTH)) {
            throw new DataException(
                    TOO_DEEP_RECURSION,
                    "A value of JSON, Dynamic or Variant may nest %d levels, of which %d may be arrays. Keep it in a String"
                            .formatted(MAXIMUM_DEPTH, MAXIMUM_ARRAY_DEPTH));
        }
        List<String> keys = new ArrayList<>();
        List<UntypedValue> children = new ArrayList<>();
        char closing = isObject ? '}' : ']';
        for (boolean more = JsonSyntax.open(input, (char) first, closing);
                more;
                more = JsonSyntax.more(input, closing)) {
            if (isObject) {
                syntax.readString(input);
                keys.add(InvalidUtf8Escapes.toText(token(input)));
                input.expect(':');
            }
            children.add(read(input, syntax, isLiteral, depth + 1, isObject ? arrays : arrays + 1));
        }
        return new UntypedValue(isObject ? Form.OBJECT : Form.ARRAY, Bytes.EMPTY, keys, children);
    }

    private static Bytes token(TextCursor input) {
        return new Bytes(Arrays.copyOfRange(input.tokenBytes(), input.tokenFrom(), input.tokenTo()));
    }

    boolean isScalar() {
        return form != Form.ARRAY && form != Form.OBJECT;
    }

    /** Writes the value as JSON without spaces. */
    void write(ValuePrinters.TextWriter strings, BytesColumn output) {
        if (form == Form.STRING) {
            strings.write(text.array(), 0, text.length(), output);
        } else if (isScalar()) {
            output.write(text);
        } else {
            output.writeAscii(form == Form.OBJECT ? "{" : "[");
            for (int i = 0; i < children.size(); i++) {
                output.writeAscii(i == 0 ? "" : ",");
                if (form == Form.OBJECT) {
                    scalar(Form.STRING, InvalidUtf8Escapes.fromText(keys.get(i)))
                            .write(strings, output);
                    output.writeAscii(":");
                }
                children.get(i).write(strings, output);
            }
            output.writeAscii(form == Form.OBJECT ? "}" : "]");
        }
    }
}
