package dev.penstock.internal.base.column;

import java.security.MessageDigest;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** A Nullable column: a null map over an inner column, which holds a placeholder value in each NULL row. */
public final class NullableColumn implements Column {
    private final Column values;
    private final @Nullable Object filler;
    private final BitSet nulls = new BitSet();

    NullableColumn(Column values, @Nullable Object filler) {
        this.values = values;
        this.filler = filler;
    }

    /** Adding to this inner column adds a row that is not NULL. */
    public Column values() {
        return values;
    }

    public void addNull() {
        nulls.set(values.size());
        values.append(filler);
    }

    public boolean isNull(int row) {
        return nulls.get(row);
    }

    @Override
    public int size() {
        return values.size();
    }

    @Override
    public long sizeBytes() {
        return values.sizeBytes() + size() / Byte.SIZE;
    }

    @Override
    public @Nullable Object get(int row) {
        return isNull(row) ? null : values.get(row);
    }

    @Override
    public void append(@Nullable Object value) {
        if (value == null) {
            addNull();
        } else {
            values.append(value);
        }
    }

    @Override
    public void addAll(Column source, int from, int to) {
        NullableColumn nullable = (NullableColumn) source;
        int first = size();
        nullable.nulls.get(from, to).stream().forEach(row -> nulls.set(first + row));
        values.addAll(nullable.values, from, to);
    }

    @Override
    public void expectGrowth(double factor) {
        values.expectGrowth(factor);
    }

    @Override
    public void truncate(int rows) {
        nulls.clear(rows, Math.max(rows, nulls.length()));
        values.truncate(rows);
    }

    @Override
    public NullableColumn take(int[] rows) {
        NullableColumn taken = new NullableColumn(values.take(rows), filler);
        for (int i = 0; i < rows.length; i++) {
            if (isNull(rows[i])) {
                taken.nulls.set(i);
            }
        }
        return taken;
    }

    @Override
    public void digest(MessageDigest digest) {
        digest.update(Arrays.copyOf(nulls.toByteArray(), size() / Byte.SIZE + 1));
        values.digest(digest);
    }
}
