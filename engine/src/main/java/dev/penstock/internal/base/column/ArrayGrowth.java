package dev.penstock.internal.base.column;

import static dev.penstock.spi.ErrorCode.MEMORY_LIMIT_EXCEEDED;

import dev.penstock.PenstockException;

/** Computes the new length of a column's array when it has to grow. */
final class ArrayGrowth {
    static final int INITIAL = 16;
    private static final int MAXIMUM = Integer.MAX_VALUE - 64;

    /** A forecast from a sample may fall a little short, which would cost a whole doubling. */
    private static final double SPARE_ROOM = 1.07;

    private ArrayGrowth() {}

    static int scaled(int current, int used, double factor) {
        return (int) Math.max(current, Math.min(MAXIMUM, used * factor * SPARE_ROOM));
    }

    static int grown(int current, long needed) {
        if (needed > MAXIMUM) {
            throw new PenstockException(
                    MEMORY_LIMIT_EXCEEDED, "One column of a block cannot hold more than 2 GiB. Use smaller blocks");
        }
        return (int) Math.min(MAXIMUM, Math.max(needed, 2L * current));
    }
}
