package dev.penstock.internal.sql.function.container;

import dev.penstock.internal.base.column.Column;

/** A number for each different value of a column, all of which can be set back to 0 at once for the next array. */
final class ElementCounts {
    private final int[] firstRows;
    private final int[] counts;
    /** A count is valid only in the round in which it was set. */
    private final int[] rounds;

    private int round;

    ElementCounts(Column elements) {
        firstRows = ValueEquality.firstRows(elements);
        counts = new int[firstRows.length];
        rounds = new int[firstRows.length];
    }

    int get(int element) {
        int first = firstRows[element];
        return rounds[first] == round ? counts[first] : 0;
    }

    void set(int element, int count) {
        rounds[firstRows[element]] = round;
        counts[firstRows[element]] = count;
    }

    /** Returns the new count. */
    int increment(int element) {
        int count = get(element) + 1;
        set(element, count);
        return count;
    }

    void clear() {
        round++;
    }
}
