package dev.penstock.internal.type;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** A count of one unit of time. Expressions have these types; tables do not. */
public enum IntervalType implements Type {
    NANOSECOND,
    MICROSECOND,
    MILLISECOND,
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    QUARTER,
    YEAR;

    /** The unit as function names spell it: {@code Day}. */
    public String unitName() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }

    /** The unit that a word names, in any case, singular or plural. */
    public static Optional<IntervalType> named(String word) {
        return Arrays.stream(values())
                .filter(unit -> word.equalsIgnoreCase(unit.name()) || word.equalsIgnoreCase(unit.name() + "S"))
                .findFirst();
    }

    @Override
    public Kind kind() {
        return Kind.INTERVAL;
    }

    @Override
    public String toString() {
        return "Interval" + unitName();
    }
}
