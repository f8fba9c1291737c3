package dev.penstock.internal.base.column;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** A column of values that fit 64 bits: integers, Bool, Enum, IPv4, intervals, dates and times. */
public final class LongColumn implements Column {
    private long[] values;
    private int size;

    public LongColumn() {
        values = new long[ArrayGrowth.INITIAL];
    }

    /** Takes the array over. */
    public LongColumn(long[] values) {
        this.values = values;
        this.size = values.length;
    }

    public static LongColumn of(int size, IntToLongFunction valueOfRow) {
        long[] values = new long[size];
        Arrays.setAll(values, valueOfRow);
        return new LongColumn(values);
    }

    public void add(long value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, ArrayGrowth.grown(size, size + 1L));
        }
        values[size++] = value;
    }

    public long getLong(int row) {
        return values[row];
    }

    /** A copy. */
    public long[] toArray() {
        return Arrays.copyOf(values, size);
    }

    public void copyTo(LongBuffer target) {
        target.put(values, 0, size);
    }

    /** A copy. It wraps where it overflows. */
    public LongColumn times(long factor) {
        return shiftedAndTimes(0, factor);
    }

    /** A copy of values that are all multiples of the divisor. Their product with its inverse is far quicker than a division. */
    public LongColumn dividedExactly(long divisor) {
        int twos = Long.numberOfTrailingZeros(divisor);
        return shiftedAndTimes(
                twos,
                BigInteger.valueOf(divisor >> twos)
                        .modInverse(BigInteger.ONE.shiftLeft(Long.SIZE))
                        .longValue());
    }

    private LongColumn shiftedAndTimes(int shift, long factor) {
        long[] results = new long[size];
        for (int row = 0; row < size; row++) {
            results[row] = (values[row] >> shift) * factor;
        }
        return new LongColumn(results);
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public long sizeBytes() {
        return (long) Long.BYTES * size;
    }

    @Override
    public Long get(int row) {
        return values[row];
    }

    @Override
    public void append(@Nullable Object value) {
        add((Long) requireNonNull(value));
    }

    @Override
    public void addAll(Column source, int from, int to) {
        if (to - from > values.length - size) {
            values = Arrays.copyOf(values, ArrayGrowth.grown(values.length, (long) size + to - from));
        }
        System.arraycopy(((LongColumn) source).values, from, values, size, to - from);
        size += to - from;
    }

    @Override
    public void expectGrowth(double factor) {
        values = Arrays.copyOf(values, ArrayGrowth.scaled(values.length, size, factor));
    }

    @Override
    public void truncate(int rows) {
        size = rows;
    }

    @Override
    public LongColumn take(int[] rows) {
        long[] taken = new long[rows.length];
        for (int i = 0; i < rows.length; i++) {
            taken[i] = values[rows[i]];
        }
        return new LongColumn(taken);
    }

    @Override
    public void digest(MessageDigest digest) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * size);
        copyTo(bytes.asLongBuffer());
        digest.update(bytes);
    }
}
