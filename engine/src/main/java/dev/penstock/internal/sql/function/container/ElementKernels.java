package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import com.google.common.base.Suppliers;
import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** The kernels that pick an element of an array or a map, and that look for the elements of one array in another. */
final class ElementKernels {
    /** Stands for an element that is not there. */
    private static final int MISSING = -1;

    /** A longer array is put in a hash table. */
    private static final int LONGEST_SEARCHED = 8;

    private ElementKernels() {}

    static Column lengths(KernelInput input) {
        ArrayColumn arrays = input.arrays(0);
        return LongColumn.of(arrays.size(), row -> (long) arrays.end(row) - arrays.start(row));
    }

    /** Takes arrays and indexes. */
    static Column element(KernelInput input) {
        ArrayColumn arrays = input.arrays(0);
        LongColumn indexes = input.longs(1);
        boolean signed = input.type(1) != UINT64;
        return pick(
                input,
                arrays.elements(),
                row -> place(arrays.start(row), arrays.end(row), indexes.getLong(row), signed));
    }

    /** Takes indexes into one array, which is then not repeated for each row. */
    static ColumnKernel elementOf(Type element, List<?> array) {
        Column elements = Column.of(element);
        array.forEach(elements::append);
        return input -> {
            LongColumn indexes = input.longs(0);
            boolean signed = input.type(0) != UINT64;
            return pick(input, elements, row -> place(0, elements.size(), indexes.getLong(row), signed));
        };
    }

    /** Takes maps whose keys are strings, and gives the value of the first entry that has the key. */
    static ColumnKernel valueOf(Bytes key) {
        return input -> {
            ArrayColumn maps = input.arrays(0);
            List<Column> entries = ((TupleColumn) maps.elements()).elements();
            BytesColumn keys = (BytesColumn) entries.get(0);
            return pick(input, entries.get(1), row -> {
                for (int i = maps.start(row); i < maps.end(row); i++) {
                    if (keys.length(i) == key.length()
                            && Arrays.equals(keys.data(), keys.start(i), keys.end(i), key.array(), 0, key.length())) {
                        return i;
                    }
                }
                return MISSING;
            });
        };
    }

    /** An index counts from 1, or from the end if it is negative. */
    private static int place(int from, int to, long index, boolean signed) {
        if (index > 0 && index <= to - from) {
            return from + (int) index - 1;
        }
        return signed && index < 0 && index >= from - to ? to + (int) index : MISSING;
    }

    /** A missing element is NULL if the elements are Nullable, and otherwise the default of their type. */
    private static Column pick(KernelInput input, Column elements, IntUnaryOperator placeOfRow) {
        int[] places = new int[input.rowCount()];
        int found = 0;
        BitSet present = new BitSet();
        for (int row = 0; row < places.length; row++) {
            places[found] = placeOfRow.applyAsInt(row);
            if (places[found] != MISSING) {
                present.set(row);
                found++;
            }
        }
        if (found == places.length) {
            return elements.take(places);
        }
        NullableColumn picked = NullableColumn.spread(
                input.resultType(), elements.take(Arrays.copyOf(places, found)), present, places.length);
        return elements instanceof NullableColumn ? picked : picked.values();
    }

    /** Takes arrays, and arrays of one filler each. A negative size keeps the ends of the arrays. */
    static Column resized(KernelInput input, int size) {
        ConcatenatedArrayElements elements = new ConcatenatedArrayElements(input);
        int length = Math.abs(size);
        int[] sources = new int[input.rowCount() * length];
        int[] starts = new int[input.rowCount() + 1];
        for (int row = 0; row < input.rowCount(); row++) {
            int from = elements.start(0, row);
            int to = elements.end(0, row);
            int first = size < 0 ? to - length : from;
            for (int at = first; at < first + length; at++) {
                sources[starts[row] + at - first] = at >= from && at < to ? at : elements.start(1, row);
            }
            starts[row + 1] = starts[row] + length;
        }
        return ArrayColumn.of(elements.values().take(sources), starts);
    }

    /** Whether the first array has all the elements of the second, or else any of them. */
    static Column hasEach(KernelInput input, boolean all) {
        ConcatenatedArrayElements elements = new ConcatenatedArrayElements(input);
        Supplier<ElementCounts> counts = Suppliers.memoize(() -> new ElementCounts(elements.values()));
        long[] results = new long[input.rowCount()];
        for (int row = 0; row < results.length; row++) {
            int from = elements.start(0, row);
            int to = elements.end(0, row);
            ElementCounts present = to - from > LONGEST_SEARCHED ? counts.get() : null;
            if (present != null) {
                present.clear();
                for (int i = from; i < to; i++) {
                    present.set(i, 1);
                }
            }
            boolean result = all;
            for (int i = elements.start(1, row); i < elements.end(1, row) && result == all; i++) {
                result = present == null ? occurs(elements.values(), i, from, to) : present.get(i) == 1;
            }
            results[row] = result ? 1 : 0;
        }
        return new LongColumn(results);
    }

    private static boolean occurs(Column values, int wanted, int from, int to) {
        boolean found = false;
        for (int i = from; i < to; i++) {
            found |= ValueEquality.areEqual(values, i, wanted);
        }
        return found;
    }

    /** Whether the second array is a run of the first. The flags say whether other elements may come before it and after it. */
    static Column hasRun(KernelInput input, boolean openStart, boolean openEnd) {
        ConcatenatedArrayElements elements = new ConcatenatedArrayElements(input);
        return LongColumn.of(input.rowCount(), row -> {
            int length = elements.length(1, row);
            int spare = elements.length(0, row) - length;
            for (int at = openEnd ? 0 : spare; spare >= 0 && at <= (openStart ? spare : 0); at++) {
                if (ValueEquality.areEqual(
                        elements.values(), elements.start(0, row) + at, elements.start(1, row), length)) {
                    return 1;
                }
            }
            return 0;
        });
    }
}
