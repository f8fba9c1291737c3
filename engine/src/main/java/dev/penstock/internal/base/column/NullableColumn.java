package dev.penstock.internal.base.column;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** A Nullable column: a null map over an inner column, which holds a placeholder value in each NULL row. */
public final class NullableColumn implements Column {
    private final Column values;
    private final @Nullable Object filler;
    private final BitSet nulls;

    NullableColumn(Column values, @Nullable Object filler) {
        this(values, filler, new BitSet());
    }

    private NullableColumn(Column values, @Nullable Object filler, BitSet nulls) {
        this.values = values;
        this.filler = filler;
        this.nulls = nulls;
    }

    /** An empty column for a type's values and NULLs, whether or not the type is Nullable. */
    public static NullableColumn of(Type type) {
        return of(type, Column.of(Types.valueType(type)), new BitSet());
    }

    /** Takes the values and the set over. The rows that are NULL must hold the type's default. */
    public static NullableColumn of(Type type, Column values, BitSet nulls) {
        return new NullableColumn(values, DefaultValues.of(Types.valueType(type)), nulls);
    }

    /** Puts the given values, which may have NULLs of their own, in the rows of the set. All other rows are NULL. */
    public static NullableColumn spread(Type type, Column values, BitSet rows, int rowCount) {
        NullableColumn result = of(type);
        Column target = values instanceof NullableColumn ? result : result.values;
        int taken = 0;
        while (result.size() < rowCount) {
            int run = rows.nextClearBit(result.size()) - result.size();
            if (run == 0) {
                result.addNull();
            } else {
                target.addAll(values, taken, taken + run);
                taken += run;
            }
        }
        return result;
    }

    /** The inner column of a Nullable one. Any other column is returned as it is. */
    public static Column valuesOf(Column column) {
        return column instanceof NullableColumn nullable ? nullable.values : column;
    }

    /** A view of a column that is Nullable exactly if the type is. Otherwise a NULL becomes the type's default. */
    public static Column asType(Type type, Column column) {
        if (!Types.storesNulls(type)) {
            return valuesOf(column);
        }
        return column instanceof NullableColumn ? column : of(type, column, new BitSet());
    }

    /** The set behind the column, not a copy. */
    public BitSet nulls() {
        return nulls;
    }

    /** A view with the same NULLs over other values. */
    public NullableColumn withValues(Column others) {
        return new NullableColumn(others, filler, nulls);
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
        BitSet added = nullable.nulls.get(from, to);
        for (int row = added.nextSetBit(0); row >= 0; row = added.nextSetBit(row + 1)) {
            nulls.set(first + row);
        }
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
