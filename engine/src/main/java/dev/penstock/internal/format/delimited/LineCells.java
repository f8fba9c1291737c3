package dev.penstock.internal.format.delimited;

import dev.penstock.internal.format.input.FieldPositions;
import dev.penstock.internal.format.text.Ascii;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Where the values of one line lie in the text. */
final class LineCells {
    /** Marks a cell that has no quotes around it. */
    static final char BARE = 0;

    /** Marks a cell that is not in the text, and stands for an element of a NULL tuple. */
    static final char OF_NULL_TUPLE = 1;

    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private char[] quotes = new char[16];
    private int size;

    void clear() {
        size = 0;
    }

    /** The range leaves the quotes out. */
    void add(int from, int to, char quote) {
        FieldPositions.checkWidth(size + 1);
        if (size == starts.length) {
            starts = Arrays.copyOf(starts, 2 * size);
            ends = Arrays.copyOf(ends, 2 * size);
            quotes = Arrays.copyOf(quotes, 2 * size);
        }
        starts[size] = from;
        ends[size] = to;
        quotes[size++] = quote;
    }

    void removeLast() {
        size--;
    }

    /** Makes a cell the first of so many, by putting cells {@link #OF_NULL_TUPLE} after it. */
    void widen(int cell, int width) {
        int following = size - cell - 1;
        for (int i = 1; i < width; i++) {
            add(0, 0, BARE);
        }
        System.arraycopy(starts, cell + 1, starts, cell + width, following);
        System.arraycopy(ends, cell + 1, ends, cell + width, following);
        System.arraycopy(quotes, cell + 1, quotes, cell + width, following);
        Arrays.fill(starts, cell + 1, cell + width, starts[cell]);
        Arrays.fill(ends, cell + 1, cell + width, ends[cell]);
        Arrays.fill(quotes, cell + 1, cell + width, OF_NULL_TUPLE);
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

    /** Whether the cell holds nothing but spaces, in quotes or not. */
    boolean isBlank(int cell, byte[] bytes) {
        int at = starts[cell];
        while (at < ends[cell] && bytes[at] == ' ') {
            at++;
        }
        return at == ends[cell];
    }

    boolean areBlank(byte[] bytes) {
        int cell = 0;
        while (cell < size && isBlank(cell, bytes)) {
            cell++;
        }
        return cell == size;
    }

    int filledCount(byte[] bytes) {
        return (int)
                IntStream.range(0, size).filter(cell -> !isBlank(cell, bytes)).count();
    }

    int widthWithoutEmptyEnd() {
        int width = size;
        while (width > 0 && starts[width - 1] == ends[width - 1]) {
            width--;
        }
        return width;
    }

    /** Whether there are so many cells, and then only empty ones. */
    boolean hasWidth(int width) {
        return size >= width && widthWithoutEmptyEnd() <= width;
    }

    boolean hasQuotes() {
        return IntStream.range(0, size).anyMatch(cell -> quotes[cell] != BARE);
    }

    boolean startsWithTwoQuoted() {
        return size > 1 && quotes[0] != BARE && quotes[1] != BARE;
    }

    /** Whether the line is labelled Total, and leaves some of its first cells empty, as one with sums below a table does. */
    boolean areTotals(byte[] bytes, int width) {
        return (Ascii.isWord(bytes, starts[0], ends[0], "total")
                        || Ascii.isWord(bytes, starts[0], ends[0], "grand total"))
                && IntStream.range(1, Math.min(width, size)).anyMatch(this::isEmpty);
    }

    boolean holdLoneReturn(byte[] bytes) {
        for (int cell = 0; cell < size; cell++) {
            if (quotes[cell] == BARE && Ascii.find(bytes, starts[cell], ends[cell], '\r', '\r') < ends[cell] - 1) {
                return true;
            }
        }
        return false;
    }

    /** Whether the line is the fence of a Markdown block, which comes along when a table is copied. */
    boolean isCodeFence(byte[] bytes) {
        return size == 1
                && ends[0] - starts[0] >= 3
                && IntStream.range(0, 3).allMatch(i -> bytes[starts[0] + i] == '`');
    }
}
