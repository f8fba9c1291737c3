package dev.penstock.internal.sql.function.time;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;

/** The lengths of the units of time. */
final class TimeUnits {
    private TimeUnits() {}

    /** The digits that a unit needs after the decimal point of the seconds. */
    static int scale(IntervalType unit) {
        return switch (unit) {
            case NANOSECOND -> 9;
            case MICROSECOND -> 6;
            case MILLISECOND -> 3;
            default -> 0;
        };
    }

    /** A unit in the finest of its kind: ticks at its scale, days or months. */
    static long length(IntervalType unit) {
        return switch (unit) {
            case NANOSECOND, MICROSECOND, MILLISECOND, SECOND, DAY, MONTH -> 1;
            case MINUTE -> 60;
            case HOUR -> 3600;
            case WEEK -> 7;
            case QUARTER -> 3;
            case YEAR -> 12;
        };
    }

    static boolean isWithinDay(IntervalType unit) {
        return unit.compareTo(IntervalType.DAY) < 0;
    }

    /** The unit whose singular name, in any case, is a constant argument. */
    static IntervalType namedBy(Arguments arguments, int index) {
        String word = arguments.constantText(index);
        return Arrays.stream(IntervalType.values())
                .filter(unit -> unit.name().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> unknown(word));
    }

    static PenstockException unknown(String word) {
        return new PenstockException(
                BAD_ARGUMENTS, SqlQuoting.string(word) + " is not a unit of time. Write one such as 'second' or 'day'");
    }
}
