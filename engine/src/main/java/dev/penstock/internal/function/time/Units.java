package dev.penstock.internal.function.time;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Arguments;
import dev.penstock.internal.type.IntervalType;
import dev.penstock.internal.type.Quoting;
import java.util.Arrays;

/** The lengths of the units of time. */
final class Units {
    private Units() {}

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
                BAD_ARGUMENTS, Quoting.string(word) + " is not a unit of time. Write one such as 'second' or 'day'");
    }
}
