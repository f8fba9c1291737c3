package dev.penstock.internal.exec.sort;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LongColumn;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;

/**
 * Replaces strings by their rank in sort order, for columns with many distinct values. It sorts by a few bytes at a
 * time, and looks at further bytes only among strings that are still tied.
 */
final class PrefixRanks {
    /** They count the bytes that a string has in this step, and one more if it goes on. */
    private static final int LENGTH_BITS = 3;

    private static final int WIDEST_STEP_BYTES = 5;

    /** A range of the order, whose strings agree in so many bytes. */
    private record Tie(int from, int to, int depth) {}

    private final BytesColumn column;
    private final int rowBits;
    private final int stepBytes;

    /** Each has the bytes of a step, then their length, then the row. */
    private final long[] order;

    /** The places in the order where another value starts. */
    private final BitSet changes = new BitSet();

    private final Deque<Tie> ties = new ArrayDeque<>();

    private PrefixRanks(BytesColumn column) {
        this.column = column;
        rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(column.size());
        stepBytes = Math.min(WIDEST_STEP_BYTES, (Long.SIZE - 1 - LENGTH_BITS - rowBits) / Byte.SIZE);
        order = new long[column.size()];
        Arrays.setAll(order, row -> row);
    }

    static LongColumn of(BytesColumn column) {
        return new PrefixRanks(column).rank();
    }

    private LongColumn rank() {
        ties.push(new Tie(0, order.length, sharedBytes()));
        while (!ties.isEmpty()) {
            resolve(ties.pop());
        }
        long[] ranks = new long[order.length];
        long rank = 0;
        for (int i = 0; i < order.length; i++) {
            rank += changes.get(i) ? 1 : 0;
            ranks[row(i)] = rank;
        }
        return new LongColumn(ranks);
    }

    /** The length of the prefix that all the strings have. */
    private int sharedBytes() {
        int shared = column.size() == 0 ? 0 : column.end(0);
        for (int row = 1; row < column.size() && shared > 0; row++) {
            int differs = Arrays.mismatch(
                    column.data(),
                    0,
                    shared,
                    column.data(),
                    column.start(row),
                    Math.min(column.end(row), column.start(row) + shared));
            shared = differs < 0 ? shared : differs;
        }
        return shared;
    }

    private void resolve(Tie tie) {
        for (int i = tie.from; i < tie.to; i++) {
            order[i] = step(row(i), tie.depth) << rowBits | row(i);
        }
        Arrays.sort(order, tie.from, tie.to);
        int first = tie.from;
        while (first < tie.to) {
            long step = order[first] >>> rowBits;
            int end = first + 1;
            while (end < tie.to && order[end] >>> rowBits == step) {
                end++;
            }
            changes.set(end);
            if (end - first > 1 && (step & ((1 << LENGTH_BITS) - 1)) > stepBytes) {
                ties.push(new Tie(first, end, tie.depth + stepBytes));
            }
            first = end;
        }
    }

    private long step(int row, int depth) {
        byte[] data = column.data();
        int start = column.start(row) + depth;
        int left = column.end(row) - start;
        long bytes = 0;
        for (int i = 0; i < stepBytes; i++) {
            bytes = bytes << Byte.SIZE | (i < left ? data[start + i] & 0xFF : 0);
        }
        return bytes << LENGTH_BITS | Math.min(left, stepBytes + 1);
    }

    private int row(int place) {
        return (int) (order[place] & ((1L << rowBits) - 1));
    }
}
