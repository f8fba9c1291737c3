package dev.penstock.internal.collapse;

import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;
import static dev.penstock.internal.type.IntegerType.INT8;

import dev.penstock.internal.column.Column;
import dev.penstock.internal.column.LongColumn;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.type.Quoting;

/** Columns that tell a rule which of two kinds a row is. */
final class Markers {
    private Markers() {}

    static String sign(EngineArguments arguments) {
        return arguments.column(0, "sign", "Int8", type -> type == INT8);
    }

    static void requireEither(String name, Column column, long one, long other) {
        LongColumn values = (LongColumn) column;
        for (int row = 0; row < values.size(); row++) {
            long value = values.getLong(row);
            if (value != one && value != other) {
                throw new DataException(
                        INCORRECT_DATA,
                        "Column %s must be %d or %d, not %d".formatted(Quoting.name(name), one, other, value));
            }
        }
    }
}
