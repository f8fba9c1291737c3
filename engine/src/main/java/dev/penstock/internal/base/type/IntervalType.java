package dev.penstock.internal.base.type;

import com.google.common.collect.ImmutableSet;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** A count of one unit of time. Expressions have these types; tables do not. */
public enum IntervalType implements Type {
    NANOSECOND("ns"),
    MICROSECOND("mcs", "us", "u"),
    MILLISECOND("ms"),
    SECOND("ss", "s"),
    MINUTE("mi", "n"),
    HOUR("hh", "h"),
    DAY("dd", "d"),
    WEEK("wk", "ww"),
    MONTH("mm", "m"),
    QUARTER("qq", "q"),
    YEAR("yyyy", "yy");

    private final ImmutableSet<String> abbreviations;

    IntervalType(String... abbreviations) {
        this.abbreviations = ImmutableSet.copyOf(abbreviations);
    }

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
        return Arrays.stream(values())
                .filter(unit -> unit.abbreviations.contains(word.toLowerCase(Locale.ROOT)))
                .findFirst()
                .or(() -> named(word.replaceFirst("(?i)^SQL_TSI_", "")));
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
