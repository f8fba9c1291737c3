package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DictionaryCodes;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** Makes column kernels from functions of single values. A string is given as a range of an array. */
public final class Kernels {
    private static final int ROWS_WORTH_A_STATEMENT = 500;

    public interface BytesToLong {
        long apply(byte[] data, int from, int to);
    }

    public interface BytesToBytes {
        /** Writes the pieces of one value, and does not end it. */
        void apply(byte[] data, int from, int to, BytesColumn result);
    }

    public interface LongToBytes {
        /** Writes the pieces of one value, and does not end it. */
        void apply(long value, BytesColumn result);
    }

    private Kernels() {}

    public static ColumnKernel longToLong(LongUnaryOperator function) {
        return input -> {
            LongColumn values = input.longs(0);
            long[] results = new long[input.rowCount()];
            for (int row = 0; row < results.length; row++) {
                results[row] = function.applyAsLong(values.getLong(row));
            }
            return new LongColumn(results);
        };
    }

    public static ColumnKernel longsToLong(LongBinaryOperator function) {
        return input -> {
            LongColumn left = input.longs(0);
            LongColumn right = input.longs(1);
            long[] results = new long[input.rowCount()];
            for (int row = 0; row < results.length; row++) {
                results[row] = function.applyAsLong(left.getLong(row), right.getLong(row));
            }
            return new LongColumn(results);
        };
    }

    public static ColumnKernel doubleToDouble(DoubleUnaryOperator function) {
        return input -> {
            DoubleColumn values = input.doubles(0);
            return DoubleColumn.of(input.rowCount(), row -> function.applyAsDouble(values.getDouble(row)));
        };
    }

    public static ColumnKernel doubleToLong(DoubleToLongFunction function) {
        return input -> {
            DoubleColumn values = input.doubles(0);
            return LongColumn.of(input.rowCount(), row -> function.applyAsLong(values.getDouble(row)));
        };
    }

    public static ColumnKernel bytesToLong(BytesToLong function) {
        return input -> {
            BytesColumn strings = input.strings(0);
            long[] results = new long[input.rowCount()];
            for (int row = 0; row < results.length; row++) {
                results[row] = function.apply(strings.data(), strings.start(row), strings.end(row));
            }
            return new LongColumn(results);
        };
    }

    /** The result is a part of the argument, which the function returns as a {@link #slice}. */
    public static ColumnKernel bytesToSlice(BytesToLong function) {
        return bytesToBytes((data, from, to, result) -> {
            long slice = function.apply(data, from, to);
            result.write(data, sliceStart(slice), sliceEnd(slice));
        });
    }

    /** A range of an array, packed into one number. */
    public static long slice(int from, int to) {
        return (long) from << Integer.SIZE | to;
    }

    public static int sliceStart(long slice) {
        return (int) (slice >>> Integer.SIZE);
    }

    public static int sliceEnd(long slice) {
        return (int) slice;
    }

    public static ColumnKernel bytesToBytes(BytesToBytes function) {
        return input -> {
            BytesColumn strings = input.strings(0);
            BytesColumn result = BytesColumn.withCapacity(input.rowCount(), strings.start(input.rowCount()) / 2);
            for (int row = 0; row < input.rowCount(); row++) {
                function.apply(strings.data(), strings.start(row), strings.end(row), result);
                result.endValue();
            }
            return result;
        };
    }

    /** The result is an Array(String). Unlike with other results, the function ends each string that it writes. */
    public static ColumnKernel bytesToArray(BytesToBytes function) {
        return input -> {
            BytesColumn strings = input.strings(0);
            BytesColumn elements = BytesColumn.withCapacity(input.rowCount(), strings.start(input.rowCount()));
            int[] starts = new int[input.rowCount() + 1];
            for (int row = 0; row < input.rowCount(); row++) {
                function.apply(strings.data(), strings.start(row), strings.end(row), elements);
                starts[row + 1] = elements.size();
            }
            return ArrayColumn.of(elements, starts);
        };
    }

    public static ColumnKernel longToBytes(LongToBytes function) {
        return input -> {
            LongColumn values = input.longs(0);
            BytesColumn result = BytesColumn.withCapacity(input.rowCount(), 2 * Long.BYTES * input.rowCount());
            for (int row = 0; row < input.rowCount(); row++) {
                function.apply(values.getLong(row), result);
                result.endValue();
            }
            return result;
        };
    }

    /**
     * Computes a costly kernel once for each distinct value, where the rows have few of them. Only the first argument may
     * vary.
     */
    public static ColumnKernel perDistinctValue(ColumnKernel kernel) {
        return input -> ofDistinctValues(kernel, input, 2).orElseGet(() -> kernel.compute(input));
    }

    /**
     * As {@link #perDistinctValue}, for a kernel of {@link Terms#withKernel} that is much slower for each value than its
     * SQL. It leaves many rows with many distinct values to DuckDB. A few rows cost less than a statement would.
     */
    public static ColumnKernel ifFewDistinctValues(ColumnKernel kernel) {
        return new ColumnKernel() {
            @Override
            public Column compute(KernelInput input) {
                return input.rowCount() < ROWS_WORTH_A_STATEMENT
                        ? perDistinctValue(kernel).compute(input)
                        : ofDistinctValues(kernel, input, 8).orElseThrow(KernelDeclinedException::new);
            }

            @Override
            public boolean mayDecline() {
                return true;
            }
        };
    }

    /** Empty unless the values have at least so many rows on average. */
    private static Optional<Column> ofDistinctValues(ColumnKernel kernel, KernelInput input, int rowsPerValue) {
        return DictionaryCodes.of(input.column(0), input.rowCount() / rowsPerValue + 1)
                .map(codes -> {
                    int[] rows = new int[input.rowCount()];
                    Arrays.setAll(rows, codes::get);
                    return kernel.compute(input.take(codes.firstRows())).take(rows);
                });
    }

    /** Calls a kernel that takes boxed values, once for each row. */
    public static ColumnKernel rowByRow(Kernel kernel) {
        return input -> {
            NullableColumn result = input.newNullableResult();
            Object[] arguments = new Object[input.argumentCount()];
            for (int row = 0; row < input.rowCount(); row++) {
                for (int i = 0; i < arguments.length; i++) {
                    arguments[i] = input.get(i, row);
                }
                result.append(kernel.compute(arguments));
            }
            return result;
        };
    }
}
