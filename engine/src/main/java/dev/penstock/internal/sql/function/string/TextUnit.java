package dev.penstock.internal.sql.function.string;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Whether a string function counts bytes or UTF-8 characters, as {@code length} and {@code lengthUTF8} do. */
enum TextUnit {
    BYTE(""),
    CHARACTER("UTF8");

    private final String suffix;

    TextUnit(String suffix) {
        this.suffix = suffix;
    }

    String suffix() {
        return suffix;
    }

    /** Counts the bytes that do not continue a character. */
    int length(String raw) {
        return this == BYTE
                ? raw.length()
                : (int) raw.chars().filter(unit -> !continues(unit)).count();
    }

    /** As in ClickHouse, a first byte is believed about the length of its character. */
    List<String> split(String raw) {
        List<String> units = new ArrayList<>();
        for (int at = 0; at < raw.length(); ) {
            int end = next(raw, at);
            units.add(raw.substring(at, end));
            at = end;
        }
        return units;
    }

    /** The index after so many units, or the end. */
    int skip(String raw, int from, long count) {
        if (this == BYTE) {
            return from + (int) Math.min(count, raw.length() - from);
        }
        int at = from;
        for (long i = 0; i < count && at < raw.length(); i++) {
            at = next(raw, at);
        }
        return at;
    }

    /** The index after so many units as {@link #length} counts them, or the end. */
    int after(String raw, long count) {
        if (this == BYTE) {
            return skip(raw, 0, count);
        }
        return IntStream.range(0, raw.length())
                .filter(at -> !continues(raw.charAt(at)))
                .skip(count)
                .findFirst()
                .orElse(raw.length());
    }

    /** A character that the end cuts short is taken byte by byte. */
    String reverse(String raw) {
        Deque<String> units = new ArrayDeque<>();
        for (int at = 0, size; at < raw.length(); at += size) {
            size = this == BYTE ? 1 : Math.max(1, Math.min(leadingOnes(raw.charAt(at)), 4));
            size = at + size > raw.length() ? 1 : size;
            units.push(raw.substring(at, at + size));
        }
        return String.join("", units);
    }

    /** In the first byte of a character, they count its bytes. */
    static int leadingOnes(int unit) {
        return Integer.numberOfLeadingZeros(~unit & 0xFF) - (Integer.SIZE - Byte.SIZE);
    }

    /** The index before the last so many units, or 0. */
    int skipBack(String raw, long count) {
        int at = raw.length();
        for (long i = 0; i < count && at > 0; i++) {
            at--;
            while (this == CHARACTER && at > 0 && continues(raw.charAt(at))) {
                at--;
            }
        }
        return at;
    }

    String lower(String raw) {
        return this == BYTE ? Ascii.toLowerCase(raw) : recased(raw, text -> text.toLowerCase(Locale.ROOT));
    }

    String upper(String raw) {
        return this == BYTE ? Ascii.toUpperCase(raw) : recased(raw, text -> text.toUpperCase(Locale.ROOT));
    }

    /** For comparing without case. Unlike {@link #lower}, it keeps the number of characters. */
    String fold(String raw) {
        return this == BYTE
                ? lower(raw)
                : recased(
                        raw,
                        text -> text.codePoints()
                                .map(Character::toLowerCase)
                                .mapToObj(Character::toString)
                                .collect(joining()));
    }

    static String recased(String raw, UnaryOperator<String> change) {
        return StringTerms.raw(
                InvalidUtf8Escapes.fromText(change.apply(InvalidUtf8Escapes.toText(StringTerms.bytes(raw)))));
    }

    private int next(String raw, int at) {
        int leadingOnes = leadingOnes(raw.charAt(at));
        return this == BYTE || leadingOnes < 2 || leadingOnes > 4 ? at + 1 : Math.min(at + leadingOnes, raw.length());
    }

    private static boolean continues(int unit) {
        return (unit & 0xC0) == 0x80;
    }
}
