package dev.penstock.internal.exec.sort;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sorting keys of a block's rows, as signed numbers and strings of bytes that order as DuckDB orders the values. */
public final class SortKeys {
    private final Column[] columns;
    private final int rowCount;

    /** With each string as its rank, once the rows have been ordered. */
    private LongColumn @Nullable [] ranks;

    private SortKeys(Column[] columns, int rowCount) {
        this.columns = columns;
        this.rowCount = rowCount;
    }

    /** A key with an array, a map or a tuple is left to DuckDB. */
    public static boolean supports(List<Type> types) {
        return types.stream().noneMatch(type -> type.bare().storageType().isContainer());
    }

    public static SortKeys of(Block key, List<Type> types) {
        return new SortKeys(
                IntStream.range(0, types.size())
                        .boxed()
                        .flatMap(i -> plain(key.column(i), types.get(i).bare()))
                        .toArray(Column[]::new),
                key.rowCount());
    }

    private static Stream<Column> plain(Column column, Type type) {
        if (column instanceof NullableColumn nullable) {
            return Stream.concat(
                    Stream.of(LongColumn.of(column.size(), row -> nullable.isNull(row) ? 1 : 0)),
                    plain(nullable.values(), type));
        }
        if (column instanceof LongColumn integers && type == UINT64) {
            return Stream.of(LongColumn.of(column.size(), row -> signed(integers.getLong(row))));
        }
        if (column instanceof DoubleColumn floats) {
            return Stream.of(LongColumn.of(column.size(), row -> signed(floats.getDouble(row))));
        }
        if (column instanceof Bits128Column wide) {
            Column high = LongColumn.of(
                    column.size(), row -> type.kind() == TypeKind.DECIMAL ? wide.high(row) : signed(wide.high(row)));
            Column low = LongColumn.of(column.size(), row -> signed(wide.low(row)));
            return type == SimpleType.UUID ? Stream.of(low, high) : Stream.of(high, low);
        }
        if (column instanceof BytesColumn strings
                && !InvalidUtf8Escapes.isAscii(strings.data(), 0, strings.start(strings.size()))) {
            return Stream.of(InvalidUtf8Escapes.escape(strings, 0, strings.size()));
        }
        return Stream.of(column);
    }

    private static long signed(long unsigned) {
        return unsigned ^ Long.MIN_VALUE;
    }

    /** The two zeros are equal, as are all nans, which come last. */
    private static long signed(double value) {
        long bits = Double.doubleToLongBits(value + 0.0);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    /** All the rows in the order of their keys. Those with equal keys keep theirs. */
    public int[] order() {
        RowSorter sorter = new RowSorter(rowCount);
        LongColumn[] numbers = ranks();
        for (int i = numbers.length - 1; i >= 0; i--) {
            sorter.add(numbers[i]);
        }
        return sorter.finish();
    }

    public boolean areEqual(int row, int otherRow) {
        for (LongColumn numbers : ranks()) {
            if (numbers.getLong(row) != numbers.getLong(otherRow)) {
                return false;
            }
        }
        return true;
    }

    private LongColumn[] ranks() {
        if (ranks == null) {
            ranks = Arrays.stream(columns)
                    .map(column ->
                            column instanceof BytesColumn strings ? StringRanks.of(strings) : (LongColumn) column)
                    .toArray(LongColumn[]::new);
        }
        return ranks;
    }

    /** The other keys are for the same types. */
    public int compare(int row, SortKeys other, int otherRow) {
        int order = 0;
        for (int i = 0; i < columns.length && order == 0; i++) {
            if (columns[i] instanceof LongColumn numbers) {
                order = Long.compare(numbers.getLong(row), ((LongColumn) other.columns[i]).getLong(otherRow));
            } else {
                BytesColumn own = (BytesColumn) columns[i];
                BytesColumn theirs = (BytesColumn) other.columns[i];
                order = Arrays.compareUnsigned(
                        own.data(),
                        own.start(row),
                        own.end(row),
                        theirs.data(),
                        theirs.start(otherRow),
                        theirs.end(otherRow));
            }
        }
        return order;
    }
}
