package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_ESCAPE_SEQUENCE;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_QUOTED_STRING;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.error.DataException;

/** The backslash escapes that SQL strings and tab-separated text share. */
public final class BackslashEscapes {
    private static final String CONTROLS = "\b\f\n\r\t\0\u0007\u000b\u001b";
    private static final String LETTERS = "bfnrt0ave";
    private static final int WRITTEN_CONTROLS = 6;

    private BackslashEscapes() {}

    /** Writes text with its control characters, backslashes and single quotes escaped. */
    public static void escape(byte[] bytes, int from, int to, BytesColumn output) {
        int written = from;
        for (int at = from; at < to; at++) {
            int character = bytes[at];
            int control = character <= '\r' && character >= 0 ? CONTROLS.indexOf(character) : -1;
            if (character == '\\' || character == '\'' || (control >= 0 && control < WRITTEN_CONTROLS)) {
                output.write(bytes, written, at);
                output.write((byte) '\\');
                output.write((byte) (control < 0 ? character : LETTERS.charAt(control)));
                written = at + 1;
            }
        }
        output.write(bytes, written, to);
    }

    /** Makes a range of the cursor's text its token, with the escapes undone. */
    public static void unescape(TextCursor input, int from, int to) {
        byte[] bytes = input.bytes();
        int backslash = Ascii.find(bytes, from, to, '\\', '\\');
        if (backslash == to) {
            input.setToken(from, to);
            return;
        }
        BytesColumn copy = input.beginCopy();
        int at = from;
        while (backslash < to) {
            copy.write(bytes, at, backslash);
            at = undo(bytes, backslash, to, copy);
            backslash = Ascii.find(bytes, at, to, '\\', '\\');
        }
        copy.write(bytes, at, to);
        input.endCopy();
    }

    /** Reads the string in single quotes that comes next as the token. */
    static void readQuoted(TextCursor input) {
        byte[] bytes = input.bytes();
        input.advance();
        int from = input.position();
        BytesColumn copy = input.beginCopy();
        while (true) {
            int piece = input.position();
            int stop = input.skipTo('\'', '\\');
            int at = input.position();
            if (stop == TextCursor.END) {
                throw input.expected(CANNOT_PARSE_QUOTED_STRING, "a closing quote");
            }
            int next = input.peekAt(at + 1);
            if (stop == '\'' && next != '\'') {
                input.advance();
                if (piece == from) {
                    input.setToken(from, at);
                } else {
                    copy.write(bytes, piece, at);
                    input.endCopy();
                }
                return;
            }
            copy.write(bytes, piece, at);
            if (stop == '\'') {
                copy.write((byte) '\'');
                input.moveTo(at + 2);
            } else {
                boolean cutShort = next == 'x' && input.peekAt(at + 3) == TextCursor.END;
                input.moveTo(undo(bytes, at, cutShort ? at + 2 : input.end(), copy));
            }
        }
    }

    /** Writes what the escape at a backslash stands for, and returns where it ends. */
    private static int undo(byte[] bytes, int backslash, int to, BytesColumn output) {
        if (backslash + 1 == to) {
            throw new DataException(CANNOT_PARSE_ESCAPE_SEQUENCE, "The text ends in a lone backslash. Write two");
        }
        byte character = bytes[backslash + 1];
        if (character == 'x') {
            int value = backslash + 3 < to
                    ? (Ascii.hexDigit(bytes[backslash + 2]) << 4) | Ascii.hexDigit(bytes[backslash + 3])
                    : -1;
            if (value < 0) {
                throw new DataException(
                        CANNOT_PARSE_ESCAPE_SEQUENCE,
                        "Expected two hexadecimal digits in the escape " + Ascii.excerpt(bytes, backslash, to));
            }
            output.write((byte) value);
            return backslash + 4;
        }
        int control = LETTERS.indexOf(character);
        if (control >= 0) {
            output.write((byte) CONTROLS.charAt(control));
        } else if (character != 'N') {
            // Other backslashes stay, so that patterns such as \d and \% need no second one.
            if ("\\'\"`/=".indexOf(character) < 0 && (character & 0xFF) >= ' ') {
                output.write((byte) '\\');
            }
            output.write(character);
        }
        return backslash + 2;
    }
}
