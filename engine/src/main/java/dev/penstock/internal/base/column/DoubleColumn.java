package dev.penstock.internal.base.column;

import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** A column of Float64 values, or of Float32 values widened to doubles. */
public final class DoubleColumn implements Column {
    private final LongColumn bits;

    public DoubleColumn() {
        this(new LongColumn());
    }

    private DoubleColumn(LongColumn bits) {
        this.bits = bits;
    }

    public static DoubleColumn of(int size, IntToDoubleFunction valueOfRow) {
        long[] bits = new long[size];
        for (int row = 0; row < size; row++) {
            bits[row] = Double.doubleToRawLongBits(valueOfRow.applyAsDouble(row));
        }
        return ofBits(new LongColumn(bits));
    }

    /** Takes over a column of the values' IEEE 754 bits. */
    public static DoubleColumn ofBits(LongColumn bits) {
        return new DoubleColumn(bits);
    }

    /** The column behind this one, not a copy. */
    public LongColumn bits() {
        return bits;
    }

    public void add(double value) {
        bits.add(Double.doubleToRawLongBits(value));
    }

    public double getDouble(int row) {
        return Double.longBitsToDouble(bits.getLong(row));
    }

    @Override
    public int size() {
        return bits.size();
    }

    @Override
    public long sizeBytes() {
        return bits.sizeBytes();
    }

    @Override
    public Double get(int row) {
        return getDouble(row);
    }

    @Override
    public void append(@Nullable Object value) {
        add((Double) requireNonNull(value));
    }

    @Override
    public void addAll(Column source, int from, int to) {
        bits.addAll(((DoubleColumn) source).bits, from, to);
    }

    @Override
    public void expectGrowth(double factor) {
        bits.expectGrowth(factor);
    }

    @Override
    public void truncate(int rows) {
        bits.truncate(rows);
    }

    @Override
    public DoubleColumn take(int[] rows) {
        return new DoubleColumn(bits.take(rows));
    }

    @Override
    public void digest(MessageDigest digest) {
        bits.digest(digest);
    }
}
