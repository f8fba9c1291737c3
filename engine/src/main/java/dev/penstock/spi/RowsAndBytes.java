package dev.penstock.spi;

import com.google.common.math.LongMath;

/** A count of rows and their size in bytes, such as what a statement has read or written. */
public record RowsAndBytes(long rows, long bytes) {
    public static final RowsAndBytes NONE = new RowsAndBytes(0, 0);

    public RowsAndBytes plus(RowsAndBytes other) {
        return new RowsAndBytes(LongMath.saturatedAdd(rows, other.rows), LongMath.saturatedAdd(bytes, other.bytes));
    }

    public RowsAndBytes times(double share) {
        return new RowsAndBytes((long) (rows * share), (long) (bytes * share));
    }
}
