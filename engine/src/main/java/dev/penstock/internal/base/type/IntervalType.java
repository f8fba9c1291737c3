package dev.penstock.internal.base.type;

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

    public boolean countsMonths() {
        return compareTo(MONTH) >= 0;
    }

    /** The length that a cast between intervals goes by. As in ClickHouse, a month has four weeks there. */
    public long nanoseconds() {
        return switch (this) {
            case NANOSECOND -> 1;
            case MICROSECOND -> 1000;
            case MILLISECOND -> 1000 * MICROSECOND.nanoseconds();
            case SECOND -> 1000 * MILLISECOND.nanoseconds();
            case MINUTE -> 60 * SECOND.nanoseconds();
            case HOUR -> 60 * MINUTE.nanoseconds();
            case DAY -> 24 * HOUR.nanoseconds();
            case WEEK -> 7 * DAY.nanoseconds();
            case MONTH -> 4 * WEEK.nanoseconds();
            case QUARTER -> 3 * MONTH.nanoseconds();
            case YEAR -> 12 * MONTH.nanoseconds();
        };
    }

    /** The unit that a word names, in any case, singular or plural. */
    public static Optional<IntervalType> named(String word) {
        return Arrays.stream(values())
                .filter(unit -> word.equalsIgnoreCase(unit.name()) || word.equalsIgnoreCase(unit.name() + "S"))
                .findFirst();
    }

    /** The same, where the word may also be short, as in {@code dateDiff(dd, a, b)}. */
    public static Optional<IntervalType> abbreviated(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "ns" -> Optional.of(NANOSECOND);
            case "mcs", "us", "u" -> Optional.of(MICROSECOND);
            case "ms" -> Optional.of(MILLISECOND);
            case "ss", "s" -> Optional.of(SECOND);
            case "mi", "n" -> Optional.of(MINUTE);
            case "hh", "h" -> Optional.of(HOUR);
            case "dd", "d" -> Optional.of(DAY);
            case "wk", "ww" -> Optional.of(WEEK);
            case "mm", "m" -> Optional.of(MONTH);
            case "qq", "q" -> Optional.of(QUARTER);
            case "yyyy", "yy" -> Optional.of(YEAR);
            default -> named(word.replaceFirst("(?i)^SQL_TSI_", ""));
        };
    }

    @Override
    public TypeKind kind() {
        return TypeKind.INTERVAL;
    }

    @Override
    public String toString() {
        return "Interval" + unitName();
    }
}
