package dev.penstock.internal.sql.function.container;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.KernelInput;
import java.util.stream.Stream;

/** The elements of all the array arguments of a kernel, one argument after another in one column. Their types differ at most in being Nullable. */
final class ConcatenatedArrayElements {
    private final ArrayColumn[] arrays;
    private final int[] firsts;
    private final Column values;

    ConcatenatedArrayElements(KernelInput input) {
        arrays = input.columns().toArray(ArrayColumn[]::new);
        firsts = new int[arrays.length];
        if (arrays.length == 1) {
            values = arrays[0].elements();
            return;
        }
        Type element = Types.element(input.type(0));
        Type type = Stream.of(arrays).anyMatch(array -> array.elements() instanceof NullableColumn)
                ? element.nullable()
                : element;
        values = Column.of(type);
        for (int i = 0; i < arrays.length; i++) {
            firsts[i] = values.size();
            values.addAll(
                    NullableColumn.asType(type, arrays[i].elements()),
                    0,
                    arrays[i].elements().size());
        }
    }

    Column values() {
        return values;
    }

    boolean isNull(int element) {
        return values instanceof NullableColumn nullable && nullable.isNull(element);
    }

    int start(int argument, int row) {
        return firsts[argument] + arrays[argument].start(row);
    }

    int end(int argument, int row) {
        return firsts[argument] + arrays[argument].end(row);
    }

    int length(int argument, int row) {
        return end(argument, row) - start(argument, row);
    }
}
