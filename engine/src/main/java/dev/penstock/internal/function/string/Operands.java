package dev.penstock.internal.function.string;

import dev.penstock.internal.column.Bytes;
import java.util.List;

/**
 * The arguments of a Java string function for one row. Text is given with one {@code char} for each byte, so that the
 * methods of String count bytes.
 */
public final class Operands {
    private final Object[] values;

    Operands(Object[] values) {
        this.values = values;
    }

    public String text(int index) {
        return Texts.raw(values[index]);
    }

    public List<String> texts(int index) {
        return ((List<?>) values[index]).stream().map(Texts::raw).toList();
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
