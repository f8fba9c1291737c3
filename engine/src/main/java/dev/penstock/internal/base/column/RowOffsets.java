package dev.penstock.internal.base.column;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;

/** Where the rows of a column of strings or arrays begin and end. A row begins where the one before it ends. */
final class RowOffsets {
    private int[] ends;
    private int size;

    RowOffsets(int expectedRows) {
        ends = new int[expectedRows + 1];
    }

    /** Takes the array over. It starts with 0. */
    RowOffsets(int[] starts) {
        ends = starts;
        size = starts.length - 1;
    }

    void add(int end) {
        if (size + 1 == ends.length) {
            ends = Arrays.copyOf(ends, ArrayGrowth.grown(ends.length, size + 2L));
        }
        ends[++size] = end;
    }

    /** Adds rows of the same lengths. */
    void addAll(RowOffsets source, int from, int to) {
        int shift = ends[size] - source.ends[from];
        if (to - from >= ends.length - size) {
            ends = Arrays.copyOf(ends, ArrayGrowth.grown(ends.length, size + 1L + to - from));
        }
        for (int i = 1; i <= to - from; i++) {
            ends[size + i] = source.ends[from + i] + shift;
        }
        size += to - from;
    }

    /** The offset at which a row starts. For the row after the last, it is the end of the last row. */
    int start(int row) {
        return ends[row];
    }

    int size() {
        return size;
    }

    long sizeBytes() {
        return (long) Integer.BYTES * size;
    }

    void expectGrowth(double factor) {
        ends = Arrays.copyOf(ends, ArrayGrowth.scaled(ends.length, size, factor));
    }

    void truncate(int rows) {
        size = rows;
    }

    /** Also notes where each row started here, which saves the caller a second round of scattered reads. */
    RowOffsets take(int[] rows, int[] sources) {
        RowOffsets taken = new RowOffsets(rows.length);
        for (int i = 0; i < rows.length; i++) {
            sources[i] = ends[rows[i]];
        }
        for (int i = 0; i < rows.length; i++) {
            taken.ends[i + 1] = Math.addExact(taken.ends[i], ends[rows[i] + 1] - sources[i]);
        }
        taken.size = rows.length;
        return taken;
    }

    void digest(MessageDigest digest) {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * (size + 1));
        bytes.asIntBuffer().put(ends, 0, size + 1);
        digest.update(bytes);
    }
}
