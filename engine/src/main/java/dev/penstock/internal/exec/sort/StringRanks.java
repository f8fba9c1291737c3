package dev.penstock.internal.exec.sort;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.DictionaryCodes;
import dev.penstock.internal.base.column.LongColumn;

/**
 * Replaces each string of a column by its rank among the distinct values, so that rows can be sorted as numbers. If
 * there are few distinct values, only those are sorted.
 */
final class StringRanks {
    private static final int MAXIMUM_DISTINCT = 1 << 14;

    private StringRanks() {}

    static LongColumn of(BytesColumn column) {
        return DictionaryCodes.of(column, MAXIMUM_DISTINCT)
                .map(codes -> of(column, codes))
                .orElseGet(() -> PrefixRanks.of(column));
    }

    private static LongColumn of(BytesColumn column, DictionaryCodes codes) {
        LongColumn ranksOfCodes = PrefixRanks.of(column.take(codes.firstRows()));
        long[] ranks = new long[column.size()];
        for (int row = 0; row < ranks.length; row++) {
            ranks[row] = ranksOfCodes.getLong(codes.get(row));
        }
        return new LongColumn(ranks);
    }
}
