package dev.penstock.internal.format.delimited;

import dev.penstock.internal.format.input.Layout;
import java.util.Arrays;

/** Where the values of one line lie in the text. */
final class Cells {
    /** Marks a cell that has no quotes around it. */
    static final char BARE = 0;

    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private char[] quotes = new char[16];
    private int size;

    void clear() {
        size = 0;
    }

    /** The range leaves the quotes out. */
    void add(int from, int to, char quote) {
        if (size == Layout.MAXIMUM_WIDTH) {
            throw Layout.tooWide();
        }
        if (size == starts.length) {
            starts = Arrays.copyOf(starts, 2 * size);
            ends = Arrays.copyOf(ends, 2 * size);
            quotes = Arrays.copyOf(quotes, 2 * size);
        }
        starts[size] = from;
        ends[size] = to;
        quotes[size++] = quote;
    }

    int size() {
        return size;
    }

    int start(int cell) {
        return starts[cell];
    }

    int end(int cell) {
        return ends[cell];
    }

    char quote(int cell) {
        return quotes[cell];
    }

    /** Whether the cell is exactly this text, with no quotes. */
    boolean is(int cell, byte[] bytes, byte[] text) {
        return quotes[cell] == BARE
                && ends[cell] - starts[cell] == text.length
                && Arrays.equals(bytes, starts[cell], ends[cell], text, 0, text.length);
    }

    boolean isEmpty(int cell) {
        return quotes[cell] == BARE && starts[cell] == ends[cell];
    }
}
