package dev.penstock.internal.format.json;

import dev.penstock.internal.base.column.LittleEndianWords;

/**
 * Caches the timestamp that was last parsed for a column. In a busy topic most messages have the same second as the one
 * before, so comparing the text saves parsing it.
 */
final class RepeatedTimeCache {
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
                && LittleEndianWords.get(bytes, from + LAST_WORD) == last
                && LittleEndianWords.get(bytes, from + Long.BYTES) == middle
                && LittleEndianWords.get(bytes, from) == first;
    }

    long value() {
        return value;
    }

    void remember(byte[] bytes, int from, long value) {
        first = LittleEndianWords.get(bytes, from);
        middle = LittleEndianWords.get(bytes, from + Long.BYTES);
        last = LittleEndianWords.get(bytes, from + LAST_WORD);
        this.value = value;
    }
}
