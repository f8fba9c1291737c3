package dev.penstock.internal.sort;

import dev.penstock.internal.column.Block;
import dev.penstock.internal.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A stable radix sort for keys of integers, dates, times and repetitive strings. It gives the order that DuckDB would.
 *
 * <p>Each key column becomes small unsigned ranks. As many of their bits as fit are packed above the row's number in
 * one long, starting from the least significant, so most keys need one round.
 */
public final class RowSorter {
    private static final int WIDEST_DIGIT_BITS = 12;

    private final int rowBits;
    private long[] packed;
    private long[] spare;
    private int usedBits;

    private RowSorter(int rowCount) {
        rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(rowCount);
        packed = new long[rowCount];
        spare = new long[rowCount];
        Arrays.setAll(packed, row -> row);
        usedBits = rowBits;
    }

    /** All the block's rows in the order of its columns, or nothing if a column is not of a kind sorted here. */
    public static Optional<int[]> order(Block key, List<Type> types) {
        List<Ranks> columns = new ArrayList<>();
        for (int i = types.size() - 1; i >= 0; i--) {
            Optional<Ranks> ranks = Ranks.of(key.column(i), types.get(i));
            if (ranks.isEmpty()) {
                return Optional.empty();
            }
            columns.add(ranks.get());
        }
        RowSorter sorter = new RowSorter(key.rowCount());
        columns.forEach(sorter::pack);
        sorter.sortPacked();
        int[] rows = new int[key.rowCount()];
        Arrays.setAll(rows, i -> (int) sorter.packed[i]);
        return Optional.of(rows);
    }

    private void pack(Ranks ranks) {
        for (int done = 0; done < ranks.bits(); ) {
            if (usedBits == Long.SIZE) {
                sortPacked();
            }
            int width = Math.min(ranks.bits() - done, Long.SIZE - usedBits);
            packBits(ranks, done, width);
            usedBits += width;
            done += width;
        }
    }

    private void packBits(Ranks ranks, int shift, int width) {
        long rowMask = (1L << rowBits) - 1;
        long mask = -1L >>> (Long.SIZE - width);
        for (int i = 0; i < packed.length; i++) {
            packed[i] |= (ranks.of((int) (packed[i] & rowMask)) >>> shift & mask) << usedBits;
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
