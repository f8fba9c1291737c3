package dev.penstock.internal.sql.function.string;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.format.text.Ascii;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * Whether a string function counts bytes or UTF-8 characters, as {@code length} and {@code lengthUTF8} do. A text is a
 * range of an array, and positions are indexes into that array.
 */
public enum TextUnit {
    BYTE(""),
    CHARACTER("UTF8");

    private final String suffix;

    TextUnit(String suffix) {
        this.suffix = suffix;
    }

    public String suffix() {
        return suffix;
    }

    /** Counts the bytes that do not continue a character. */
    public int length(byte[] text, int from, int to) {
        if (countsBytes(text, from, to)) {
            return to - from;
        }
        int count = 0;
        for (int at = from; at < to; at++) {
            count += continues(text[at]) ? 0 : 1;
        }
        return count;
    }

    /** Whether each unit of a text is one byte. */
    public boolean countsBytes(byte[] text, int from, int to) {
        return this == BYTE || InvalidUtf8Escapes.isAscii(text, from, to);
    }

    /** Where the unit at a position ends. As in ClickHouse, a first byte is believed about the length of its character. */
    public int next(byte[] text, int at, int to) {
        int leadingOnes = leadingOnes(text[at]);
        return this == BYTE || leadingOnes < 2 || leadingOnes > 4 ? at + 1 : Math.min(at + leadingOnes, to);
    }

    public List<Bytes> split(Bytes text) {
        List<Bytes> units = new ArrayList<>();
        for (int at = 0, end; at < text.length(); at = end) {
            end = next(text.array(), at, text.length());
            units.add(new Bytes(Arrays.copyOfRange(text.array(), at, end)));
        }
        return units;
    }

    /** The position after so many units, or the end. */
    public int skip(byte[] text, int from, int to, long count) {
        if (this == BYTE) {
            return from + (int) Math.min(count, to - from);
        }
        int at = from;
        for (long i = 0; i < count && at < to; i++) {
            at = next(text, at, to);
        }
        return at;
    }

    /** The position after so many units as {@link #length} counts them, or the end. */
    public int after(byte[] text, int from, int to, long count) {
        if (this == BYTE) {
            return skip(text, from, to, count);
        }
        long passed = 0;
        for (int at = from; at < to; at++) {
            if (!continues(text[at]) && passed++ == count) {
                return at;
            }
        }
        return to;
    }

    /** The position before the last so many units, or the start. */
    public int skipBack(byte[] text, int from, int to, long count) {
        if (this == BYTE) {
            return to - (int) Math.min(count, to - from);
        }
        int at = to;
        for (long i = 0; i < count && at > from; i++) {
            at--;
            while (at > from && continues(text[at])) {
                at--;
            }
        }
        return at;
    }

    /** A character that the end cuts short is taken byte by byte. */
    BytesColumn reverse(BytesColumn texts) {
        byte[] text = texts.data();
        byte[] reversed = new byte[texts.start(texts.size())];
        for (int row = 0; row < texts.size(); row++) {
            int to = texts.end(row);
            int free = to;
            for (int at = texts.start(row); at < to; ) {
                int size = this == BYTE || text[at] >= 0 ? 1 : Math.min(leadingOnes(text[at]), 4);
                if (size == 1 || at + size > to) {
                    reversed[--free] = text[at++];
                } else {
                    free -= size;
                    System.arraycopy(text, at, reversed, free, size);
                    at += size;
                }
            }
        }
        return texts.withData(reversed);
    }

    /** In the first byte of a character, they count its bytes. */
    static int leadingOnes(int unit) {
        return Integer.numberOfLeadingZeros(~unit & 0xFF) - (Integer.SIZE - Byte.SIZE);
    }

    BytesColumn lower(BytesColumn texts) {
        return recased(texts, withCaseFlipped(texts, 'A'), text -> text.toLowerCase(Locale.ROOT));
    }

    BytesColumn upper(BytesColumn texts) {
        return recased(texts, withCaseFlipped(texts, 'a'), text -> text.toUpperCase(Locale.ROOT));
    }

    /** For comparing without case. Unlike {@link #lower}, it keeps the number of characters. */
    public BytesColumn fold(BytesColumn texts) {
        return recased(
                texts,
                withCaseFlipped(texts, 'A'),
                text -> text.codePoints()
                        .map(Character::toLowerCase)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString());
    }

    /** Takes a row from the bytewise results if it {@linkplain #countsBytes counts bytes}, and changes its characters otherwise. */
    BytesColumn recased(BytesColumn texts, BytesColumn bytewise, UnaryOperator<String> change) {
        if (countsBytes(texts.data(), 0, texts.start(texts.size()))) {
            return bytewise;
        }
        return BytesColumn.of(texts.size(), (row, result) -> {
            if (countsBytes(texts.data(), texts.start(row), texts.end(row))) {
                result.write(bytewise, row);
            } else {
                result.write(InvalidUtf8Escapes.fromText(change.apply(InvalidUtf8Escapes.toText(texts.get(row)))));
            }
        });
    }

    private static BytesColumn withCaseFlipped(BytesColumn texts, char firstLetter) {
        return texts.withData(Ascii.withCaseFlipped(texts.data(), texts.start(texts.size()), firstLetter));
    }

    private static boolean continues(int unit) {
        return (unit & 0xC0) == 0x80;
    }
}
