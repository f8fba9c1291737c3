package dev.penstock.internal.sql.function;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import java.util.BitSet;
import java.util.List;

/** The tree that a HIERARCHICAL attribute describes. A key is a root if its parent is NULL or the attribute's default. */
public final class DictionaryHierarchy {
    /** As in ClickHouse. */
    private static final int MAXIMUM_DEPTH = 1000;

    private final LongColumn keys;
    private final LongColumn parents;
    private final BitSet roots = new BitSet();
    private final int[] parentRows;

    /** Gives the first row that has a key as its parent. */
    private final DictionaryIndex byParent;

    /** The next row that has the same parent, or 0. */
    private final int[] nextSibling;

    /** The columns have all the dictionary's rows, of which the first holds the defaults. */
    DictionaryHierarchy(Dictionary dictionary, LongColumn keys, Column parentColumn) {
        this.keys = keys;
        parents = (LongColumn) NullableColumn.valuesOf(parentColumn);
        parentRows = dictionary.find(List.of(parents));
        Object none = parentColumn.get(Dictionary.ABSENT);
        for (int row = 1; row < keys.size(); row++) {
            Object parent = parentColumn.get(row);
            roots.set(row, parent == null || parent.equals(none));
        }
        byParent = new DictionaryIndex(List.of(parentColumn), false);
        int[] firstSibling = byParent.find(List.of(parentColumn));
        nextSibling = new int[keys.size()];
        for (int row = keys.size() - 1; row > 0; row--) {
            if (row != firstSibling[row]) {
                nextSibling[row] = nextSibling[firstSibling[row]];
                nextSibling[firstSibling[row]] = row;
            }
        }
    }

    /** Adds the key of a row and then its ancestors. The last may be a key that the dictionary lacks. A cycle is followed once. */
    public void addAncestors(int first, LongColumn result) {
        int start = result.size();
        if (first != Dictionary.ABSENT) {
            result.add(keys.getLong(first));
        }
        for (int row = first;
                row != Dictionary.ABSENT && !roots.get(row) && result.size() - start < MAXIMUM_DEPTH;
                row = parentRows[row]) {
            if (contains(result, start, parents.getLong(row))) {
                return;
            }
            result.add(parents.getLong(row));
        }
    }

    /** Whether the key is among the values from an index on. */
    public static boolean contains(LongColumn values, int from, long key) {
        for (int i = from; i < values.size(); i++) {
            if (values.getLong(i) == key) {
                return true;
            }
        }
        return false;
    }

    /** For each key, those that lie so many levels below it. Level 0 gives all, level by level. */
    public ArrayColumn descendants(LongColumn wanted, long level) {
        LongColumn found = new LongColumn();
        ArrayColumn result = new ArrayColumn(found);
        for (int i = 0; i < wanted.size(); i++) {
            LongColumn generation = new LongColumn(new long[] {wanted.getLong(i)});
            for (int depth = 1; generation.size() > 0 && (level == 0 || depth <= level); depth++) {
                LongColumn next = new LongColumn();
                for (int first : byParent.find(List.of(generation))) {
                    for (int row = first; row != 0; row = nextSibling[row]) {
                        if (level == 0 || depth == level) {
                            found.add(keys.getLong(row));
                        }
                        // Each key has one parent, so a cycle can only lead back to where the search began.
                        if (keys.getLong(row) != wanted.getLong(i)) {
                            next.add(keys.getLong(row));
                        }
                    }
                }
                generation = next;
            }
            result.endValue();
        }
        return result;
    }
}
