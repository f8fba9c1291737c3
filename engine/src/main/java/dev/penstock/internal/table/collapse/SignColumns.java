package dev.penstock.internal.table.collapse;

import static dev.penstock.internal.base.type.IntegerType.INT8;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.spi.SqlQuoting;

/** Columns that tell a rule which of two kinds a row is. */
final class SignColumns {
    private SignColumns() {}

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
                        "Column %s must be %d or %d, not %d".formatted(SqlQuoting.name(name), one, other, value));
            }
        }
    }
}
