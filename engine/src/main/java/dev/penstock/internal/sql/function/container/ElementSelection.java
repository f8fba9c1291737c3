package dev.penstock.internal.sql.function.container;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import java.util.Arrays;

/** Builds arrays of some of the rows of a column, each of which is chosen at most once. */
final class ElementSelection {
    private final Column values;
    private final int[] chosen;
    private final int[] starts;
    private int size;
    private int rows;

    ElementSelection(Column values, int rowCount) {
        this.values = values;
        chosen = new int[values.size()];
        starts = new int[rowCount + 1];
    }

    void add(int element) {
        chosen[size++] = element;
    }

    void endRow() {
        starts[++rows] = size;
    }

    /** If the elements of the type are not Nullable, no NULL may have been chosen. */
    ArrayColumn build(Type type) {
        return ArrayColumn.of(
                NullableColumn.asType(Types.element(type), values.take(Arrays.copyOf(chosen, size))), starts);
    }
}
