package dev.penstock.internal.sql.function.container;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/** A stable sort of arrays by keys that are numbers, dates, times, strings or tuples of those. NaN comes last either way. */
final class ArraySorter {
    private static final int SHORT_RUN = 12;

    private final IntBinaryOperator order;
    private final int[] elements;
    private final int[] spare;

    private ArraySorter(IntBinaryOperator order, int size) {
        this.order = order;
        elements = new int[size];
        spare = new int[size];
        Arrays.setAll(elements, element -> element);
    }

    static boolean takes(Type key) {
        if (key instanceof TupleType tuple) {
            return !tuple.elements().isEmpty() && tuple.elements().stream().allMatch(ArraySorter::takes);
        }
        return key.isInteger() || key.isText() || key.isDate() || key.isDateTime() || key.kind() == TypeKind.FLOAT;
    }

    /** Sorts the first argument by the last, which has a key for each element. */
    static Column sort(KernelInput input, boolean descending) {
        ArrayColumn arrays = input.arrays(0);
        int last = input.argumentCount() - 1;
        ArraySorter sorter = new ArraySorter(
                order(Types.element(input.type(last)), input.arrays(last).elements(), descending ? -1 : 1),
                arrays.elements().size());
        for (int row = 0; row < arrays.size(); row++) {
            sorter.sort(arrays.start(row), arrays.end(row));
        }
        return arrays.withElements(arrays.elements().take(sorter.elements));
    }

    private static IntBinaryOperator order(Type type, Column keys, int sign) {
        if (keys instanceof TupleColumn tuples) {
            List<Type> types = ((TupleType) type).elements();
            return IntStream.range(0, types.size())
                    .mapToObj(i -> order(types.get(i), tuples.elements().get(i), sign))
                    .reduce((first, next) -> (one, other) -> {
                        int result = first.applyAsInt(one, other);
                        return result != 0 ? result : next.applyAsInt(one, other);
                    })
                    .orElseThrow();
        }
        if (keys instanceof LongColumn longs) {
            long flipped = type == UINT64 ? Long.MIN_VALUE : 0;
            return (one, other) -> sign * Long.compare(longs.getLong(one) ^ flipped, longs.getLong(other) ^ flipped);
        }
        if (keys instanceof DoubleColumn doubles) {
            // Adding zero makes the two zeros equal.
            return (one, other) ->
                    Double.compare(sign * doubles.getDouble(one) + 0.0, sign * doubles.getDouble(other) + 0.0);
        }
        BytesColumn texts = (BytesColumn) keys;
        return (one, other) -> sign
                * Arrays.compareUnsigned(
                        texts.data(),
                        texts.start(one),
                        texts.end(one),
                        texts.data(),
                        texts.start(other),
                        texts.end(other));
    }

    private void sort(int from, int to) {
        if (to - from <= SHORT_RUN) {
            for (int i = from + 1; i < to; i++) {
                int element = elements[i];
                int at = i;
                for (; at > from && order.applyAsInt(elements[at - 1], element) > 0; at--) {
                    elements[at] = elements[at - 1];
                }
                elements[at] = element;
            }
            return;
        }
        int middle = (from + to) >>> 1;
        sort(from, middle);
        sort(middle, to);
        System.arraycopy(elements, from, spare, from, middle - from);
        for (int left = from, right = middle, at = from; left < middle; at++) {
            elements[at] = right < to && order.applyAsInt(spare[left], elements[right]) > 0
                    ? elements[right++]
                    : spare[left++];
        }
    }
}
