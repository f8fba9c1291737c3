package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.IntegerType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the row whose key is given and whose range contains a point. Both bounds belong to a range, and a NULL bound
 * leaves it open. As in {@link DictionaryIndex}, row 0 is not indexed, and stands for no match.
 */
final class RangeIndex {
    /** What it takes for each row, besides the index of the keys. */
    static final int BYTES_PER_ROW = 2 * Long.BYTES + 4 * Integer.BYTES;

    private final DictionaryIndex keys;
    private final boolean prefersGreatest;
    private final boolean isUnsigned;

    /** By the first row of a key: the position of its first range. The next element is the end of its ranges. */
    private final int[] firstRange;

    /** These are by position: the ranges in the order of their key's first row, their start and their end. */
    private final int[] rows;

    private final long[] starts;
    private final long[] ends;

    /** The nearest earlier range of the same key that ends later, or -1. */
    private final int[] previousLonger;

    /** Among the ranges of the same key up to this one, the first of those that end last. */
    private final int[] longestSoFar;

    RangeIndex(DictionaryStructure structure, Block block) {
        int keyCount = structure.keyCount();
        List<Column> keyColumns = block.columns().subList(0, keyCount);
        keys = new DictionaryIndex(keyColumns, false);
        prefersGreatest = structure.matching() == DictionaryStructure.Matching.GREATEST_RANGE;
        isUnsigned = structure.fields().get(keyCount).type().bare().equals(IntegerType.UINT64);
        int[] groups = keys.find(keyColumns);
        long[] startOfRow = ordered(block.column(keyCount), Long.MIN_VALUE);
        long[] endOfRow = ordered(block.column(keyCount + 1), Long.MAX_VALUE);
        // Of equal ranges, the search must meet the earliest row first.
        rows = IntStream.range(1, block.rowCount())
                .boxed()
                .sorted(Comparator.<Integer>comparingInt(row -> groups[row])
                        .thenComparingLong(row -> startOfRow[row])
                        .thenComparingLong(row -> endOfRow[row])
                        .thenComparingInt(row -> prefersGreatest ? -row : row))
                .mapToInt(Integer::intValue)
                .toArray();
        starts = Arrays.stream(rows).mapToLong(row -> startOfRow[row]).toArray();
        ends = Arrays.stream(rows).mapToLong(row -> endOfRow[row]).toArray();
        firstRange = new int[block.rowCount() + 1];
        previousLonger = new int[rows.length];
        longestSoFar = new int[rows.length];
        for (int i = 0; i < rows.length; i++) {
            boolean isFirst = firstRange[groups[rows[i]] + 1]++ == 0;
            previousLonger[i] = isFirst ? -1 : i - 1;
            while (previousLonger[i] >= 0 && ends[previousLonger[i]] <= ends[i]) {
                previousLonger[i] = previousLonger[previousLonger[i]];
            }
            longestSoFar[i] = isFirst || ends[i] > ends[longestSoFar[i - 1]] ? i : longestSoFar[i - 1];
        }
        for (int row = 1; row < firstRange.length; row++) {
            firstRange[row] += firstRange[row - 1];
        }
    }

    /** The points follow the columns of the key. */
    int[] find(List<Column> columns) {
        int[] found = keys.find(columns.subList(0, columns.size() - 1));
        long[] points = ordered(columns.get(columns.size() - 1), 0);
        for (int i = 0; i < found.length; i++) {
            int from = firstRange[found[i]];
            int to = firstRange[found[i] + 1];
            found[i] = prefersGreatest ? greatest(from, to, points[i]) : least(from, to, points[i]);
        }
        return found;
    }

    /** Only the first range that does not end before the point can be the least that contains it. */
    private int least(int from, int to, long point) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (ends[longestSoFar[middle]] < point) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < to && starts[low] <= point ? rows[low] : 0;
    }

    private int greatest(int from, int to, long point) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (starts[middle] <= point) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        int range = low - 1;
        while (range >= from && ends[range] < point) {
            range = previousLonger[range];
        }
        return range >= from ? rows[range] : 0;
    }

    /** Signed numbers that have the order of the values. */
    private long[] ordered(Column column, long forNull) {
        long[] numbers = new long[column.size()];
        Column values = NullableColumn.valuesOf(column);
        for (int row = 0; row < numbers.length; row++) {
            if (column instanceof NullableColumn nullable && nullable.isNull(row)) {
                numbers[row] = forNull;
            } else if (values instanceof DoubleColumn floats) {
                // Adding zero turns -0.0 into 0.0.
                long bits = Double.doubleToLongBits(floats.getDouble(row) + 0.0);
                numbers[row] = bits < 0 ? bits ^ Long.MAX_VALUE : bits;
            } else if (values instanceof Bits128Column decimals) {
                numbers[row] = decimals.low(row);
            } else {
                numbers[row] = ((LongColumn) values).getLong(row) ^ (isUnsigned ? Long.MIN_VALUE : 0);
            }
        }
        return numbers;
    }
}
