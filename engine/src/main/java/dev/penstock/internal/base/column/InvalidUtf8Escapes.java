package dev.penstock.internal.base.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.stream.IntStream;

/**
 * Lets any bytes pass through DuckDB's VARCHAR, which must be UTF-8. Valid text stays as it is. A byte that is not
 * part of a valid character becomes the code point U+10FF00 plus its value, in a private-use range. Where that range
 * occurs in the text itself, its four bytes count as stray.
 */
public final class InvalidUtf8Escapes {

    private static final long HIGH_BITS = 0x8080808080808080L;

    private static final int ESCAPE_BYTES = 4;
    /** For each byte, as a little-endian number: the byte itself if it is ASCII, and otherwise its escape. */
    private static final int[] ESCAPES = IntStream.range(0, 0x100)
            .map(unit -> unit < 0x80
                    ? unit
                    : LittleEndianWords.getInt(
                            Character.toString(0x10FF00 + unit).getBytes(UTF_8), 0))
            .toArray();

    /** The bits that all escapes have in common, and their values. */
    private static final int ESCAPE_MASK = 0xFEFFFF;

    private static final int ESCAPE_BITS = 0xBE8FF4;

    /** Binary values are escaped in pieces of so many bytes. */
    private static final int PIECE_BYTES = 256;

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
            int at = column.start(row);
            // In binary values escapes come at random, so arithmetic is quicker than a branch.
            while (at <= to - ESCAPE_BYTES) {
                int four = LittleEndianWords.getInt(bytes, at);
                int onesIfEscape = (((four & ESCAPE_MASK) ^ ESCAPE_BITS) - 1) >> 31;
                values[length++] = (byte) ((escapedByte(four) & onesIfEscape) | (four & ~onesIfEscape));
                at += 1 + ((ESCAPE_BYTES - 1) & onesIfEscape);
            }
            while (at < to) {
                values[length++] = bytes[at++];
            }
            starts[row + 1] = length;
        }
        return BytesColumn.of(values, starts);
    }

    /** A range of a column's rows as DuckDB sees them. */
    public static BytesColumn escape(BytesColumn column, int from, int to) {
        BytesColumn escaped = BytesColumn.withCapacity(to - from, column.start(to) - column.start(from));
        byte[] piece = new byte[ESCAPE_BYTES * PIECE_BYTES];
        for (int row = from; row < to; row++) {
            escape(column.data(), column.start(row), column.end(row), piece, escaped);
        }
        return escaped;
    }

    /** Writes one whole value. */
    public static void escape(byte[] bytes, int from, int to, BytesColumn output) {
        escape(bytes, from, to, new byte[ESCAPE_BYTES * Math.min(PIECE_BYTES, to - from)], output);
    }

    /** Writes one whole value. The piece is room for escaping a part of it. */
    private static void escape(byte[] bytes, int from, int to, byte[] piece, BytesColumn output) {
        int at = textEnd(bytes, from, to);
        output.write(bytes, from, at);
        while (at < to) {
            int length = 0;
            for (int end = at + Math.min(to - at, piece.length / ESCAPE_BYTES); at < end; ) {
                int unit = bytes[at] & 0xFF;
                int next = at + 1 < to ? bytes[at + 1] : 0;
                // Few pairs of bytes could start a character, so this one branch is seldom mispredicted.
                int size = ((unit & 0xC0) << Byte.SIZE | (next & 0xC0)) == 0xC080 ? characterLength(bytes, at, to) : 0;
                if (size == 0) {
                    LittleEndianWords.setInt(piece, length, ESCAPES[unit]);
                    length += 1 + (ESCAPE_BYTES - 1) * (unit >> 7);
                    at++;
                } else {
                    System.arraycopy(bytes, at, piece, length, size);
                    length += size;
                    at += size;
                }
            }
            output.write(piece, 0, length);
        }
        output.endValue();
    }

    /** The first byte that must be escaped, or the end. */
    private static int textEnd(byte[] bytes, int from, int to) {
        int at = asciiEnd(bytes, from, to);
        while (at < to) {
            int length = characterLength(bytes, at, to);
            if (length == 0) {
                break;
            }
            at = asciiEnd(bytes, at + length, to);
        }
        return at;
    }

    /** Writes one whole value. */
    public static void unescape(byte[] bytes, int from, int to, BytesColumn output) {
        int pending = from;
        for (int i = from; i < to; i++) {
            if (isEscape(bytes, i, to)) {
                output.write(bytes, pending, i);
                output.write((byte) escapedByte(LittleEndianWords.getInt(bytes, i)));
                pending = i + ESCAPE_BYTES;
            }
        }
        output.add(bytes, pending, to);
    }

    public static String toText(Bytes value) {
        if (textEnd(value.array(), 0, value.length()) == value.length()) {
            return value.toString();
        }
        BytesColumn escaped = new BytesColumn();
        escape(
                value.array(),
                0,
                value.length(),
                new byte[ESCAPE_BYTES * Math.min(PIECE_BYTES, value.length())],
                escaped);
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

    /** The low byte of the result is what an escape stands for. */
    private static int escapedByte(int escape) {
        return (escape >> 16) << 6 | (escape >> 24 & 0x3F);
    }

    private static boolean isEscape(byte[] bytes, int at, int to) {
        return at <= to - ESCAPE_BYTES && (LittleEndianWords.getInt(bytes, at) & ESCAPE_MASK) == ESCAPE_BITS;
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
