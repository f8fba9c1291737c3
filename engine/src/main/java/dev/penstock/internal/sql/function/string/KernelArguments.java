package dev.penstock.internal.sql.function.string;

import dev.penstock.internal.base.column.Bytes;
import java.util.List;

/**
 * The arguments of a Java string function for one row. Text is given with one {@code char} for each byte, so that the
 * methods of String count bytes.
 */
public final class KernelArguments {
    private final Object[] values;

    KernelArguments(Object[] values) {
        this.values = values;
    }

    public String text(int index) {
        return StringTerms.raw(values[index]);
    }

    public List<String> texts(int index) {
        return ((List<?>) values[index]).stream().map(StringTerms::raw).toList();
    }

    Bytes bytes(int index) {
        return (Bytes) values[index];
    }

    long number(int index) {
        return (Long) values[index];
    }

    long number(int index, long whenAbsent) {
        return index < values.length ? number(index) : whenAbsent;
    }

    int count() {
        return values.length;
    }
}
