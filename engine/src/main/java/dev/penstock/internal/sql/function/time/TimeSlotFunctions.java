package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TIME;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;

/** {@code timeSlots}: the starts of the slots of equal length that a span of time touches. */
final class TimeSlotFunctions {
    private static final long DEFAULT_SLOT_SECONDS = 1800;

    /** For all the rows that are computed together. */
    private static final int MOST_SLOTS = 10_000_000;

    private static final ParameterType SECONDS = new ParameterType(
            "Integer or Decimal",
            type -> type.isInteger() || (type instanceof DecimalType decimal && decimal.precision() <= 18));

    static final List<FunctionDefinition> ROWS =
            List.of(scalar("timeSlots").takes(TIME, SECONDS).optional(SECONDS).by(TimeSlotFunctions::bind));

    private TimeSlotFunctions() {}

    private static Term bind(Arguments arguments) {
        ZonedTerm start = ZonedTerm.of(arguments.get(0));
        int scale = arguments.types().stream().mapToInt(Types::scale).max().orElseThrow();
        boolean isWhole = start.type() instanceof DateTimeType;
        if (scale > (isWhole ? 0 : 9)) {
            throw arguments.illegalTypes();
        }
        return Terms.kernel(
                new ArrayType(isWhole ? start.dateTime() : start.dateTime64(scale)),
                input -> slots(input, scale),
                start.term(),
                arguments.get(1),
                arguments.count() > 2 ? arguments.get(2) : Constant.of(DEFAULT_SLOT_SECONDS));
    }

    private static Column slots(KernelInput input, int scale) {
        LongColumn starts = ticks(input, 0, scale);
        LongColumn durations = ticks(input, 1, scale);
        LongColumn sizes = ticks(input, 2, scale);
        LongColumn slots = new LongColumn();
        ArrayColumn result = new ArrayColumn(slots);
        for (int row = 0; row < input.rowCount(); row++) {
            long size = sizes.getLong(row);
            if (size <= 0) {
                throw new DataException(ILLEGAL_COLUMN, "The slots of function timeSlots must be longer than 0");
            }
            long last = Ticks.checkedSum(starts.getLong(row), durations.getLong(row), 1) / size;
            for (long slot = starts.getLong(row) / size; slot <= last; slot++) {
                if (slots.size() == MOST_SLOTS) {
                    throw new DataException(
                            TOO_LARGE_ARRAY_SIZE,
                            "Function timeSlots makes at most " + MOST_SLOTS
                                    + " slots for a block of rows. Take longer slots");
                }
                slots.add(slot * size);
            }
            result.endValue();
        }
        return result;
    }

    private static LongColumn ticks(KernelInput input, int argument, int scale) {
        Column column = input.column(argument);
        long factor = Ticks.perSecond(scale - Types.scale(input.type(argument)));
        return LongColumn.of(
                input.rowCount(),
                row -> Ticks.checkedSum(
                        0,
                        column instanceof Bits128Column decimals
                                ? decimals.low(row)
                                : ((LongColumn) column).getLong(row),
                        factor));
    }
}
