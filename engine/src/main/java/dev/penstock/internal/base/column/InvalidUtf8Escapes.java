package dev.penstock.internal.base.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Lets any bytes pass through DuckDB's VARCHAR, which must be UTF-8. Valid text stays as it is. A byte that is not
 * part of a valid character becomes the code point U+10FF00 plus its value, in a private-use range. Where that range
 * occurs in the text itself, its four bytes count as stray.
 */
public final class InvalidUtf8Escapes {

    private static final long HIGH_BITS = 0x8080808080808080L;

    private static final int ESCAPE_BYTES = 4;
    /** As little-endian numbers: first each byte as it is, and then the escape of each byte. */
    private static final int[] WRITTEN = IntStream.range(0, 0x200)
            .map(index -> index < 0x100
                    ? index
                    : LittleEndianWords.getInt(
                            Character.toString(0x10FE00 + index).getBytes(UTF_8), 0))
            .toArray();

    /** The bits that all escapes have in common, and their values. */
    private static final int ESCAPE_MASK = 0xFEFFFF;

    private static final int ESCAPE_BITS = 0xBE8FF4;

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
        int first = column.start(from);
        int size = column.start(to) - first;
        // The spare bytes let a whole word be read at the end of the last value.
        byte[] bytes = Arrays.copyOfRange(column.data(), first, first + size + 2 * Long.BYTES);
        byte[] escaped = new byte[ArrayGrowth.grown(0, size + Math.min(2L * size, 1 << 20))];
        int[] starts = new int[to - from + 1];
        int length = 0;
        for (int row = from; row < to; row++) {
            int end = column.end(row) - first;
            int kept = 0;
            for (int at = column.start(row) - first; at < end; at += Long.BYTES) {
                if (escaped.length - length < ESCAPE_BYTES * Long.BYTES) {
                    escaped = Arrays.copyOf(
                            escaped, ArrayGrowth.grown(escaped.length, (long) length + ESCAPE_BYTES * Long.BYTES));
                }
                kept = kept >>> Long.BYTES | characterBytes(bytes, at, end);
                int count = Math.min(Long.BYTES, end - at);
                long word = LittleEndianWords.get(bytes, at);
                int strays = topBits(word) & ~kept & ((1 << count) - 1);
                length = writeEscaped(word, strays, escaped, length) - (Long.BYTES - count);
            }
            starts[row - from + 1] = length;
        }
        return BytesColumn.of(escaped, starts);
    }

    /**
     * A bit for each byte of the characters beyond ASCII that start in one word. In binary values such characters come at
     * random, so those of two bytes are found without a branch. Longer ones are rare there.
     */
    private static int characterBytes(byte[] bytes, int at, int to) {
        long word = LittleEndianWords.get(bytes, at);
        long leads = word & word << 1 & continuations(LittleEndianWords.get(bytes, at + 1));
        long notOverlong = (word & 0x1E1E1E1E1E1E1E1EL) + ~HIGH_BITS;
        int pairs = topBits(leads & ~(word << 2) & notOverlong) & ((1 << Math.min(Long.BYTES, to - at - 1)) - 1);
        int marks = pairs | pairs << 1;
        long longer = leads & word << 2 & continuations(LittleEndianWords.get(bytes, at + 2));
        for (; longer != 0; longer &= longer - 1) {
            int offset = Long.numberOfTrailingZeros(longer) / Byte.SIZE;
            marks |= ((1 << characterLength(bytes, at + offset, to)) - 1) << offset;
        }
        return marks;
    }

    /** Keeps the top bit of each byte that could continue a character. */
    private static long continuations(long word) {
        return word & ~(word << 1) & HIGH_BITS;
    }

    /** Gathers the top bits of a word's bytes in one byte. */
    private static int topBits(long word) {
        return (int) (((word & HIGH_BITS) * 0x0002040810204081L) >>> 56);
    }

    /** Writes eight bytes, of which those with a bit in {@code strays} become escapes, and returns where they end. */
    private static int writeEscaped(long word, int strays, byte[] target, int from) {
        if (strays == 0) {
            LittleEndianWords.set(target, from, word);
            return from + Long.BYTES;
        }
        int at = from;
        for (int i = 0; i < Long.BYTES; i++) {
            int stray = strays >>> i & 1;
            LittleEndianWords.setInt(
                    target, at, WRITTEN[stray << Byte.SIZE | ((int) (word >>> (Byte.SIZE * i)) & 0xFF)]);
            at += 1 + (ESCAPE_BYTES - 1) * stray;
        }
        return at;
    }

    /** Writes one whole value. */
    public static void escape(byte[] bytes, int from, int to, BytesColumn output) {
        if (textEnd(bytes, from, to) == to) {
            output.add(bytes, from, to);
        } else {
            output.addAll(escape(BytesColumn.ofWidth(Arrays.copyOfRange(bytes, from, to), to - from, 1), 0, 1), 0, 1);
        }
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
        return escape(BytesColumn.ofWidth(value.array(), value.length(), 1), 0, 1)
                .get(0)
                .toString();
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
