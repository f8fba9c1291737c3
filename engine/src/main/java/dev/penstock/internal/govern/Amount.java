package dev.penstock.internal.govern;

import com.google.common.math.LongMath;

/** A count of rows and their size in bytes, such as what a statement has read or written. */
public record Amount(long rows, long bytes) {
    public static final Amount NONE = new Amount(0, 0);

    public Amount plus(Amount other) {
        return new Amount(LongMath.saturatedAdd(rows, other.rows), LongMath.saturatedAdd(bytes, other.bytes));
    }

    public Amount times(double share) {
        return new Amount((long) (rows * share), (long) (bytes * share));
    }
}
