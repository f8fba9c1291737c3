package dev.penstock.internal.sort;

import static dev.penstock.internal.type.IntegerType.UINT64;

import dev.penstock.internal.column.BytesColumn;
import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.LongColumn;
import dev.penstock.internal.type.Type;
import java.util.Optional;

/** For each row of a column, an unsigned number of few bits that orders as the row's value does. */
record Ranks(LongColumn values, long minimum, int bits) {
    static Optional<Ranks> of(Column column, Type type) {
        if (column instanceof LongColumn values) {
            return Optional.of(ofNumbers(values, type.bare() == UINT64));
        }
        return column instanceof BytesColumn strings
                ? StringRanks.of(strings).map(ranks -> ofNumbers(ranks, false))
                : Optional.empty();
    }

    private static Ranks ofNumbers(LongColumn values, boolean unsigned) {
        long flip = unsigned ? Long.MIN_VALUE : 0;
        long minimum = Long.MAX_VALUE;
        long maximum = Long.MIN_VALUE;
        for (int row = 0; row < values.size(); row++) {
            long value = values.getLong(row) ^ flip;
            minimum = Math.min(minimum, value);
            maximum = Math.max(maximum, value);
        }
        return new Ranks(values, minimum ^ flip, Long.SIZE - Long.numberOfLeadingZeros(maximum - minimum));
    }

    long of(int row) {
        return values.getLong(row) - minimum;
    }
}
