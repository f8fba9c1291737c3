package dev.penstock.internal.exec.sort;

import dev.penstock.internal.base.column.LongColumn;
import java.util.Arrays;

/**
 * A stable radix sort of rows by columns of numbers.
 *
 * <p>Of each number only the bits in which it exceeds the column's least count. As many of those as fit are packed
 * above the row's number in one long, starting from the least significant, so most keys need one round.
 */
final class RowSorter {
    private static final int WIDEST_DIGIT_BITS = 12;

    private final int rowBits;
    private long[] packed;
    private long[] spare;
    private int usedBits;

    RowSorter(int rowCount) {
        rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(rowCount);
        packed = new long[rowCount];
        spare = new long[rowCount];
        Arrays.setAll(packed, row -> row);
        usedBits = rowBits;
    }

    /** The least significant column comes first. */
    void add(LongColumn values) {
        long minimum = Long.MAX_VALUE;
        long maximum = Long.MIN_VALUE;
        for (int row = 0; row < values.size(); row++) {
            minimum = Math.min(minimum, values.getLong(row));
            maximum = Math.max(maximum, values.getLong(row));
        }
        int bits = Long.SIZE - Long.numberOfLeadingZeros(maximum - minimum);
        for (int done = 0; done < bits; ) {
            if (usedBits == Long.SIZE) {
                sortPacked();
            }
            int width = Math.min(bits - done, Long.SIZE - usedBits);
            packBits(values, minimum, done, width);
            usedBits += width;
            done += width;
        }
    }

    int[] finish() {
        sortPacked();
        int[] rows = new int[packed.length];
        Arrays.setAll(rows, i -> (int) packed[i]);
        return rows;
    }

    private void packBits(LongColumn values, long minimum, int shift, int width) {
        long rowMask = (1L << rowBits) - 1;
        long mask = -1L >>> (Long.SIZE - width);
        for (int i = 0; i < packed.length; i++) {
            packed[i] |= ((values.getLong((int) (packed[i] & rowMask)) - minimum) >>> shift & mask) << usedBits;
        }
    }

    /** Leaves only the rows' numbers. */
    private void sortPacked() {
        for (int shift = rowBits; shift < usedBits; ) {
            int passesLeft = (usedBits - shift + WIDEST_DIGIT_BITS - 1) / WIDEST_DIGIT_BITS;
            int width = (usedBits - shift) / passesLeft;
            sortByDigit(shift, width);
            shift += width;
        }
        long rowMask = (1L << rowBits) - 1;
        for (int i = 0; i < packed.length; i++) {
            packed[i] &= rowMask;
        }
        usedBits = rowBits;
    }

    private void sortByDigit(int shift, int width) {
        int mask = (1 << width) - 1;
        int[] starts = new int[mask + 2];
        long[] from = packed;
        long[] to = spare;
        for (long value : from) {
            starts[((int) (value >>> shift) & mask) + 1]++;
        }
        for (int digit = 1; digit < starts.length; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (long value : from) {
            to[starts[(int) (value >>> shift) & mask]++] = value;
        }
        packed = to;
        spare = from;
    }
}
