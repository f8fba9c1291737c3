package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_ESCAPE_SEQUENCE;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_QUOTED_STRING;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;

/** Reads the strings of JSON, and skips its values. */
public final class JsonSyntax {
    private static final int MAXIMUM_DEPTH = 1000;

    private final boolean refusesBadEscapes;

    public JsonSyntax(Settings settings) {
        refusesBadEscapes = settings.get(FormatSettings.JSON_THROW_ON_BAD_ESCAPE);
    }

    /** Reads the string that comes next as the token. */
    public void readString(TextCursor input) {
        if (!input.takeAfterWhitespace('"')) {
            throw notAString(input);
        }
        int from = input.position();
        if (input.skipTo('"', '\\') == '"') {
            input.setToken(from, input.position());
        } else {
            readEscaped(input, from);
        }
        input.advance();
    }

    public String readText(TextCursor input) {
        readString(input);
        return input.tokenText();
    }

    private static DataException notAString(TextCursor input) {
        DataException error = input.expected(CANNOT_PARSE_QUOTED_STRING, "a string in double quotes");
        String advice = switch (input.peek()) {
            case '}' -> ". JSON allows no comma after the last member: remove it";
            case '/' -> ". JSON allows no comment inside an object: remove it";
            default -> "";
        };
        return new DataException(error.errorCode(), error.getMessage() + advice);
    }

    private void readEscaped(TextCursor input, int from) {
        BytesColumn copy = input.beginCopy();
        int piece = from;
        while (input.skipTo('"', '\\') == '\\' && input.peekAt(input.position() + 1) != TextCursor.END) {
            copy.write(input.bytes(), piece, input.position());
            undoEscape(input, copy);
            piece = input.position();
        }
        if (input.peek() != '"') {
            throw unclosedString(input);
        }
        copy.write(input.bytes(), piece, input.position());
        input.endCopy();
    }

    private void undoEscape(TextCursor input, BytesColumn copy) {
        int at = input.position();
        int letter = input.peekAt(at + 1);
        if (letter != 'u') {
            int control = "bfnrt".indexOf(letter);
            copy.write((byte) (control < 0 ? letter : "\b\f\n\r\t".charAt(control)));
            input.moveTo(at + 2);
            return;
        }
        int point = codeUnit(input, at);
        int length = 6;
        if (point >= 0 && Character.isHighSurrogate((char) point)) {
            int low = codeUnit(input, at + length);
            point = low >= 0 && Character.isLowSurrogate((char) low)
                    ? Character.toCodePoint((char) point, (char) low)
                    : -1;
            length *= 2;
        }
        if (point >= 0) {
            writeUtf8(point, copy);
            input.moveTo(at + length);
        } else if (refusesBadEscapes) {
            throw new DataException(
                    CANNOT_PARSE_ESCAPE_SEQUENCE,
                    "The escape at %s is no whole character. Set input_format_json_throw_on_bad_escape_sequence = 0 to keep it as text"
                            .formatted(Ascii.excerpt(input.bytes(), at, input.end())));
        } else {
            copy.write((byte) '\\');
            input.advance();
        }
    }

    /** The value of the Unicode escape at a position, or a negative number if none is there. */
    private static int codeUnit(TextCursor input, int at) {
        int value = input.peekAt(at) == '\\' && input.peekAt(at + 1) == 'u' ? 0 : -1;
        for (int digit = at + 2; digit < at + 6 && value >= 0; digit++) {
            value = (value << 4) | Ascii.hexDigit(input.peekAt(digit));
        }
        return value;
    }

    private static void writeUtf8(int point, BytesColumn output) {
        if (point < 0x80) {
            output.write((byte) point);
            return;
        }
        int following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        output.write((byte) ((0xFF80 >> following) | (point >> (6 * following))));
        while (following-- > 0) {
            output.write((byte) (0x80 | ((point >> (6 * following)) & 0x3F)));
        }
    }

    /** Takes a bracket that opens a list, and says whether the list has any item. */
    public static boolean open(TextCursor input, char opening, char closing) {
        input.expect(opening);
        return !input.takeAfterWhitespace(closing);
    }

    /** Takes what follows an item of a list, and says whether another item comes. */
    public static boolean more(TextCursor input, char closing) {
        int next = input.peekAfterWhitespace();
        if (next != ',' && next != closing) {
            throw input.expected("',' or '" + closing + "'");
        }
        input.advance();
        return next == ',';
    }

    public static boolean takeNull(TextCursor input) {
        return input.peekAfterWhitespace() == 'n' && input.takeWord("null");
    }

    /** Moves past a value that may be read later, and so may hold what only a column's reader takes, such as NaN. */
    public static void passValue(TextCursor input) {
        switch (input.peekAfterWhitespace()) {
            case '"' -> skipString(input);
            case '{' -> readBracketed(input, '{', '}');
            case '[' -> readBracketed(input, '[', ']');
            default -> {
                input.readBareToken();
                if (input.tokenFrom() == input.tokenTo()) {
                    throw input.expected(INCORRECT_DATA, "a JSON value");
                }
            }
        }
    }

    /** Moves past a comment or the fence of a Markdown block, if one comes next. */
    public static boolean takeComment(TextCursor input) {
        int at = input.position();
        int first = input.peek();
        if ((first == '/' && input.peekAt(at + 1) == '/')
                || (first == '`' && input.peekAt(at + 1) == '`' && input.peekAt(at + 2) == '`')) {
            input.skipTo('\n', '\r');
            return true;
        }
        if (first != '/' || input.peekAt(at + 1) != '*') {
            return false;
        }
        input.moveTo(at + 2);
        do {
            input.skipTo('*', '*');
            if (!input.take('*')) {
                throw input.expected("the end of the comment");
            }
        } while (!input.take('/'));
        return true;
    }

    /** Skips a value, which must be well formed. */
    public static void skipValue(TextCursor input) {
        skipValue(input, 1);
    }

    private static void skipValue(TextCursor input, int depth) {
        int next = input.peekAfterWhitespace();
        if (next == '"') {
            skipString(input);
        } else if (next != '{' && next != '[') {
            readLiteral(input);
        } else if (depth > MAXIMUM_DEPTH) {
            throw tooDeep();
        } else {
            char closing = next == '{' ? '}' : ']';
            for (boolean more = open(input, (char) next, closing); more; more = more(input, closing)) {
                if (next == '{') {
                    skipString(input);
                    input.expect(':');
                }
                skipValue(input, depth + 1);
            }
        }
    }

    /** Reads a number, {@code true}, {@code false} or {@code null} as the token. */
    public static void readLiteral(TextCursor input) {
        int from = input.position();
        input.readBareToken();
        byte[] bytes = input.bytes();
        int to = input.position();
        if (!isNumber(bytes, from, to)
                && !Ascii.isWord(bytes, from, to, "true")
                && !Ascii.isWord(bytes, from, to, "false")
                && !Ascii.isWord(bytes, from, to, "null")) {
            input.moveTo(from);
            throw input.expected(INCORRECT_DATA, "a JSON value");
        }
    }

    private static boolean isNumber(byte[] bytes, int from, int to) {
        int first = from < to && (bytes[from] == '-' || bytes[from] == '+') ? from + 1 : from;
        int at = Ascii.digitsEnd(bytes, first, to);
        int digits = at - first;
        if (at < to && bytes[at] == '.') {
            at = Ascii.digitsEnd(bytes, at + 1, to);
            digits = at - first - 1;
        }
        if (at + 1 < to && Ascii.lowerCase(bytes[at]) == 'e') {
            int exponent = bytes[at + 1] == '-' || bytes[at + 1] == '+' ? at + 2 : at + 1;
            return digits > 0 && exponent < to && Ascii.digitsEnd(bytes, exponent, to) == to;
        }
        return digits > 0 && at == to;
    }

    private static void skipString(TextCursor input) {
        input.expect('"');
        while (input.skipTo('"', '\\') == '\\') {
            input.moveTo(Math.min(input.position() + 2, input.end()));
        }
        if (!input.take('"')) {
            throw unclosedString(input);
        }
    }

    /** Reads the text of the object or array that comes next as the token. Only its own kind of bracket is checked. */
    public static void readBracketed(TextCursor input, char opening, char closing) {
        input.expect(opening);
        int from = input.position() - 1;
        int otherDepth = 0;
        for (int depth = 1; depth > 0; ) {
            int next = input.peek();
            if (next == '"') {
                skipString(input);
            } else if (next == TextCursor.END) {
                throw input.expected(INCORRECT_DATA, "'" + closing + "'");
            } else {
                depth += (next == opening ? 1 : 0) - (next == closing ? 1 : 0);
                if (next != opening && next != closing) {
                    otherDepth +=
                            next == '{' || next == '[' ? 1 : otherDepth > 0 && (next == '}' || next == ']') ? -1 : 0;
                }
                if (depth + otherDepth > MAXIMUM_DEPTH) {
                    throw tooDeep();
                }
                input.advance();
            }
        }
        input.setToken(from, input.position());
    }

    private static DataException tooDeep() {
        return new DataException(
                TOO_DEEP_RECURSION, "The JSON is nested deeper than the limit of " + MAXIMUM_DEPTH + " levels");
    }

    private static DataException unclosedString(TextCursor input) {
        input.moveTo(input.end());
        return input.expected(CANNOT_PARSE_QUOTED_STRING, "a closing quote");
    }
}
