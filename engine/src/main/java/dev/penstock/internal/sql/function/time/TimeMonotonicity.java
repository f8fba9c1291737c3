package dev.penstock.internal.sql.function.time;

import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.Monotonicity;
import dev.penstock.internal.sql.function.cast.TimeArgumentRange;
import dev.penstock.internal.sql.plan.RowExpression.Apply;
import dev.penstock.internal.sql.plan.RowExpression.Value;
import java.time.LocalDate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The {@link Monotonicity} of the functions of dates and times. */
final class TimeMonotonicity {
    private TimeMonotonicity() {}

    static Monotonicity periodStart(IntervalType unit, long count) {
        return TimeArgumentRange.by((span, call) -> span.periodStarts(unit, count));
    }

    static Monotonicity daysAround(int before, int after) {
        return TimeArgumentRange.by((span, call) -> span.daysAround(before, after));
    }

    static ValueRange startOfInterval(TimeArgumentRange span, Apply call) {
        return call.arguments().get(1) instanceof Value interval
                        && interval.type() instanceof IntervalType unit
                        && interval.value() instanceof Long count
                ? span.periodStarts(unit, count)
                : ValueRange.UNKNOWN;
    }

    static ValueRange truncated(TimeArgumentRange span, Apply call) {
        String word = String.valueOf(((Value) call.arguments().get(0)).value());
        return Stream.of(IntervalType.values())
                .filter(unit -> unit.name().equalsIgnoreCase(word))
                .findFirst()
                .map(unit -> span.periodStarts(unit, 1))
                .orElse(ValueRange.UNKNOWN);
    }

    /** For a number that never falls from one day to the next. */
    static Monotonicity ofDate(ToLongFunction<LocalDate> number) {
        return TimeArgumentRange.by((span, call) -> span.numbers(time -> number.applyAsLong(time.toLocalDate())));
    }

    static Monotonicity unixTime(int scale) {
        return TimeArgumentRange.by(
                (span, call) -> span.source().isDateTime() ? span.instants(scale) : ValueRange.UNKNOWN);
    }

    static ValueRange fromTicks(Apply call, Type source, Object least, Object greatest) {
        return (Long) least >= 0 && (Long) greatest >= 0 && (Long) greatest <= ((ZonedType) call.type()).maximumTicks()
                ? ValueRange.between(least, greatest)
                : ValueRange.UNKNOWN;
    }
}
