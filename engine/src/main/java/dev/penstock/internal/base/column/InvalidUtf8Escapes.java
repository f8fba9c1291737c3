package dev.penstock.internal.base.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.stream.IntStream;

/**
 * Lets any bytes pass through DuckDB's VARCHAR, which must be UTF-8. Valid text stays as it is. A byte that is not
 * part of a valid character becomes the code point U+10FF00 plus its value, in a private-use range. Where that range
 * occurs in the text itself, its four bytes count as stray.
 */
public final class InvalidUtf8Escapes {
    private static final byte LEAD = (byte) 0xF4;
    private static final byte SECOND = (byte) 0x8F;

    private static final long HIGH_BITS = 0x8080808080808080L;

    private static final int ESCAPE_BYTES = 4;
    /** The escapes of the bytes from 0x80 up, back to back. */
    private static final byte[] ESCAPES =
            new String(IntStream.rangeClosed(0x10FF80, 0x10FFFF).toArray(), 0, 0x80).getBytes(UTF_8);

    private InvalidUtf8Escapes() {}

    public static boolean isAscii(byte[] bytes, int from, int to) {
        return asciiEnd(bytes, from, to) == to;
    }

    private static int asciiEnd(byte[] bytes, int from, int to) {
        int at = from;
        while (at <= to - Long.BYTES && (LittleEndianWords.get(bytes, at) & HIGH_BITS) == 0) {
            at += Long.BYTES;
        }
        while (at < to && bytes[at] >= 0) {
            at++;
        }
        return at;
    }

    /** Whether escaping would leave every value unchanged. */
    public static boolean needsNoEscaping(BytesColumn column) {
        byte[] data = column.data();
        int end = column.start(column.size());
        int row = 0;
        for (int at = asciiEnd(data, 0, end); at < end; ) {
            while (column.end(row) <= at) {
                row++;
            }
            int length = characterLength(data, at, column.end(row));
            if (length == 0) {
                return false;
            }
            at = asciiEnd(data, at + length, end);
        }
        return true;
    }

    /** The column itself where it has no escape. */
    public static BytesColumn unescape(BytesColumn column) {
        if (needsNoEscaping(column)) {
            return column;
        }
        byte[] bytes = column.data();
        byte[] values = new byte[column.start(column.size())];
        int[] starts = new int[column.size() + 1];
        int length = 0;
        for (int row = 0; row < column.size(); row++) {
            int to = column.end(row);
            for (int at = column.start(row); at < to; ) {
                if (isEscape(bytes, at, to)) {
                    values[length++] = escapedByte(bytes, at);
                    at += ESCAPE_BYTES;
                } else {
                    values[length++] = bytes[at++];
                }
            }
            starts[row + 1] = length;
        }
        return BytesColumn.of(values, starts);
    }

    /** A range of a column's rows as DuckDB sees them. */
    public static BytesColumn escape(BytesColumn column, int from, int to) {
        BytesColumn escaped = new BytesColumn();
        for (int row = from; row < to; row++) {
            escape(column.data(), column.start(row), column.end(row), escaped);
        }
        return escaped;
    }

    /** Writes one whole value. */
    public static void escape(byte[] bytes, int from, int to, BytesColumn output) {
        int pending = from;
        for (int i = from; i < to; ) {
            int length = bytes[i] >= 0 ? 1 : characterLength(bytes, i, to);
            if (length == 0) {
                if (pending < i) {
                    output.write(bytes, pending, i);
                }
                int escape = ESCAPE_BYTES * (bytes[i] & 0x7F);
                output.write(ESCAPES, escape, escape + ESCAPE_BYTES);
                pending = ++i;
            }
            i += length;
        }
        output.add(bytes, pending, to);
    }

    /** Writes one whole value. */
    public static void unescape(byte[] bytes, int from, int to, BytesColumn output) {
        int pending = from;
        for (int i = from; i < to; i++) {
            if (isEscape(bytes, i, to)) {
                output.write(bytes, pending, i);
                output.write(escapedByte(bytes, i));
                pending = i + ESCAPE_BYTES;
            }
        }
        output.add(bytes, pending, to);
    }

    public static String toText(Bytes value) {
        if (isAscii(value.array(), 0, value.length())) {
            return value.toString();
        }
        BytesColumn escaped = new BytesColumn();
        escape(value.array(), 0, value.length(), escaped);
        return escaped.get(0).toString();
    }

    public static Bytes fromText(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length == text.length()) {
            return new Bytes(bytes);
        }
        BytesColumn value = new BytesColumn();
        unescape(bytes, 0, bytes.length, value);
        return value.get(0);
    }

    private static byte escapedByte(byte[] bytes, int at) {
        return (byte) (bytes[at + 2] << 6 | (bytes[at + 3] & 0x3F));
    }

    private static boolean isEscape(byte[] bytes, int at, int to) {
        return bytes[at] == LEAD && at + 3 < to && bytes[at + 1] == SECOND && (bytes[at + 2] & 0xFE) == 0xBE;
    }

    /** The length of the character that starts at a non-ASCII byte, or 0 if that byte must be escaped. */
    private static int characterLength(byte[] bytes, int at, int to) {
        return isEscape(bytes, at, to) ? 0 : validLength(bytes, at, to);
    }

    /** The length of the valid UTF-8 character that starts at a non-ASCII byte, or 0 if there is none. */
    public static int validLength(byte[] bytes, int at, int to) {
        int lead = bytes[at] & 0xFF;
        int length = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        if (length == 0 || at + length > to) {
            return 0;
        }
        // The second byte rules out overlong forms, surrogates and code points beyond U+10FFFF.
        int second = bytes[at + 1] & 0xFF;
        int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        boolean valid = second >= lowest && second <= highest;
        for (int i = 2; i < length; i++) {
            valid &= (bytes[at + i] & 0xC0) == 0x80;
        }
        return valid ? length : 0;
    }
}
