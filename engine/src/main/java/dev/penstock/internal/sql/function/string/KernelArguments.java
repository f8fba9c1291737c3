package dev.penstock.internal.sql.function.string;

import dev.penstock.internal.base.column.Bytes;
import java.util.List;

/** The boxed arguments of a string function for one row. */
public final class KernelArguments {
    private final Object[] values;

    KernelArguments(Object[] values) {
        this.values = values;
    }

    List<Bytes> strings(int index) {
        return ((List<?>) values[index]).stream().map(Bytes.class::cast).toList();
    }

    public Bytes bytes(int index) {
        return (Bytes) values[index];
    }
}
