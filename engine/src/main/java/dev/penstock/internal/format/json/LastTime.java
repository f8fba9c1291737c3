package dev.penstock.internal.format.json;

import dev.penstock.internal.text.Ascii;

/** The time that a column was given last. In a busy stream, most messages name the same second as the one before. */
final class LastTime {
    /** The length of {@code "YYYY-MM-DD hh:mm:ss"} with its quotes, which three overlapping words cover. */
    static final int LENGTH = 21;

    private static final int LAST_WORD = LENGTH - Long.BYTES;

    private long first;
    private long middle;
    private long last;
    private long value;

    /** Whether the string that starts at a quote is the one remembered, and the range goes on after it. */
    boolean isAt(byte[] bytes, int from, int to) {
        return to - from > LENGTH
                && Ascii.word(bytes, from + LAST_WORD) == last
                && Ascii.word(bytes, from + Long.BYTES) == middle
                && Ascii.word(bytes, from) == first;
    }

    long value() {
        return value;
    }

    void remember(byte[] bytes, int from, long value) {
        first = Ascii.word(bytes, from);
        middle = Ascii.word(bytes, from + Long.BYTES);
        last = Ascii.word(bytes, from + LAST_WORD);
        this.value = value;
    }
}
