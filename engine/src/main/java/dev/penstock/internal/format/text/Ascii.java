package dev.penstock.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Tests and searches on bytes of text. */
public final class Ascii {
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int EXCERPT_BYTES = 60;

    /** A table, since random digits and letters defeat the prediction of a branch. */
    private static final int[] HEX_DIGITS = IntStream.range(0, 128)
            .map(character -> Character.digit(character, 16))
            .toArray();

    private Ascii() {}

    /** Where either of two characters first occurs in the range, or else the end of the range. */
    public static int find(byte[] bytes, int from, int to, char first, char second) {
        int at = from;
        // A word may reach past the range, but not past the array.
        for (int last = Math.min(to - 1, bytes.length - Long.BYTES); at <= last; at += Long.BYTES) {
            long word = LittleEndianWords.get(bytes, at);
            long found = zeroBytes(word ^ (LOW_BITS * first)) | zeroBytes(word ^ (LOW_BITS * second));
            if (found != 0) {
                return Math.min(to, at + (Long.numberOfTrailingZeros(found) >>> 3));
            }
        }
        while (at < to && bytes[at] != first && bytes[at] != second) {
            at++;
        }
        return Math.min(to, at);
    }

    /**
     * Skips printable ASCII other than quotes and backslashes, eight bytes at a time, and returns the position reached.
     * It may stop early, and never passes the limit.
     */
    public static int plainEnd(byte[] bytes, int from, int limit) {
        int at = from;
        for (; at <= limit - Long.BYTES; at += Long.BYTES) {
            long word = LittleEndianWords.get(bytes, at);
            long found = zeroBytes(word ^ (LOW_BITS * '"'))
                    | zeroBytes(word ^ (LOW_BITS * '\\'))
                    | ((word | (word - LOW_BITS * ' ')) & HIGH_BITS);
            if (found != 0) {
                return at + (Long.numberOfTrailingZeros(found) >>> 3);
            }
        }
        return at;
    }

    /** Where a needle of any bytes first occurs in the range, or -1. */
    public static int indexOf(byte[] bytes, int from, int to, Bytes needle) {
        return indexOf(bytes, from, to, needle.array(), 0, needle.length());
    }

    /** As above, for a needle that is a range too. It looks for the needle's first and last bytes at eight places at once. */
    public static int indexOf(byte[] bytes, int from, int to, byte[] needle, int needleFrom, int needleTo) {
        int length = needleTo - needleFrom;
        int last = to - length;
        int at = from;
        if (length > 0) {
            long firsts = LOW_BITS * (needle[needleFrom] & 0xFF);
            long lasts = LOW_BITS * (needle[needleTo - 1] & 0xFF);
            for (int end = Math.min(last, bytes.length - Long.BYTES - length + 1); at <= end; at += Long.BYTES) {
                long marks = zeroBytes((LittleEndianWords.get(bytes, at) ^ firsts)
                        | (LittleEndianWords.get(bytes, at + length - 1) ^ lasts));
                for (; marks != 0; marks &= marks - 1) {
                    int found = at + (Long.numberOfTrailingZeros(marks) >>> 3);
                    if (found <= last && Arrays.equals(bytes, found, found + length, needle, needleFrom, needleTo)) {
                        return found;
                    }
                }
            }
        }
        for (; at <= last; at++) {
            if (Arrays.equals(bytes, at, at + length, needle, needleFrom, needleTo)) {
                return at;
            }
        }
        return -1;
    }

    /** A copy of the first bytes, in which the letters of one case have the other. The first letter is {@code a} or {@code A}. */
    public static byte[] withCaseFlipped(byte[] bytes, int length, char firstLetter) {
        byte[] copy = Arrays.copyOf(bytes, length + Long.BYTES);
        long reachesFirst = LOW_BITS * (0x80 - firstLetter);
        long passesLast = LOW_BITS * (0x80 - firstLetter - ('z' - 'a' + 1));
        for (int at = 0; at < length; at += Long.BYTES) {
            long word = LittleEndianWords.get(copy, at);
            long low = word & ~HIGH_BITS;
            long letters = (low + reachesFirst) & ~(low + passesLast) & ~word & HIGH_BITS;
            LittleEndianWords.set(copy, at, word ^ (letters >>> 2));
        }
        return copy;
    }

    /** Marks the lowest byte that is zero. Marks above that one may be false. */
    private static long zeroBytes(long word) {
        return (word - LOW_BITS) & ~word & HIGH_BITS;
    }

    /** Marks the lowest byte of a word that is above nine. Marks above that one may be false. */
    public static long markBytesAboveNine(long word) {
        return (word | (word + 0x0606060606060606L)) & 0xF0F0F0F0F0F0F0F0L;
    }

    public static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }

    public static boolean isLetter(int character) {
        return (character | 0x20) >= 'a' && (character | 0x20) <= 'z';
    }

    public static boolean isSpace(int character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }

    public static int lowerCase(int character) {
        return character >= 'A' && character <= 'Z' ? character | 0x20 : character;
    }

    /** The value of a hexadecimal digit, or -1. */
    public static int hexDigit(int character) {
        return character >= 0 && character < HEX_DIGITS.length ? HEX_DIGITS[character] : -1;
    }

    /** Where the run of digits at the start of the range ends. */
    public static int digitsEnd(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && isDigit(bytes[at])) {
            at++;
        }
        return at;
    }

    /** The value of a short run of digits, or -1 if it holds anything else. */
    static long number(byte[] bytes, int from, int to) {
        long value = 0;
        for (int at = from; at < to; at++) {
            if (!isDigit(bytes[at])) {
                return -1;
            }
            value = value * 10 + (bytes[at] - '0');
        }
        return value;
    }

    /** Whether the range is a word, given in lower case, in any case. */
    public static boolean isWord(byte[] bytes, int from, int to, String word) {
        if (to - from != word.length()) {
            return false;
        }
        for (int at = from; at < to; at++) {
            if (lowerCase(bytes[at]) != word.charAt(at - from)) {
                return false;
            }
        }
        return true;
    }

    public static String excerpt(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return excerpt(bytes, 0, bytes.length);
    }

    /** The start of a range, quoted and on one line, for an error message. */
    public static String excerpt(byte[] bytes, int from, int to) {
        int length = Math.min(to - from, EXCERPT_BYTES);
        String text = new String(bytes, from, length, UTF_8).replaceAll("[\\p{Cntrl}&&[^\\t\\n\\r\\x00]]", "?");
        return SqlQuoting.string(text) + (length < to - from ? "..." : "");
    }
}
