package dev.penstock.internal.sql.function.cast;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.Monotonicity;
import dev.penstock.internal.sql.plan.RowExpression.Apply;
import dev.penstock.internal.sql.plan.RowExpression.Value;
import dev.penstock.spi.TimeZones;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.IntSummaryStatistics;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;

/**
 * The range of a date or time argument, in the zone in which a call reads it. Its methods give ranges of the call's result.
 *
 * @param first the earliest, in seconds since 1970. A date counts as its midnight in UTC
 */
public record TimeArgumentRange(Type source, long first, long last, ZoneId zone, Type result) {
    private static final long DAY_SECONDS = 86_400;

    /** Before 1970, and some years after this second, functions clamp or wrap around, each in its own way. */
    private static final long LAST_SECOND = 4_200_000_000L;

    /** No two offsets of a zone are this far apart. */
    private static final long NEARBY_SECONDS = 2 * DAY_SECONDS;

    /** For a function of a date or a time. An integer counts seconds. */
    public static Monotonicity by(BiFunction<TimeArgumentRange, Apply, ValueRange> bounds) {
        return (call, source, least, greatest) -> {
            if (!(source.isDate() || source.isDateTime() || source.isInteger())
                    || (Long) least < 0
                    || (Long) greatest < 0) {
                return ValueRange.UNKNOWN;
            }
            TimeArgumentRange span = new TimeArgumentRange(
                    source,
                    seconds(source, (Long) least),
                    seconds(source, (Long) greatest),
                    zoneOf(call, source),
                    call.type());
            return span.last > LAST_SECOND ? ValueRange.UNKNOWN : bounds.apply(span, call);
        };
    }

    private static long seconds(Type type, long value) {
        return type instanceof ZonedType time
                ? value / time.ticksPerSecond()
                : type.isDate() ? value * DAY_SECONDS : value;
    }

    /** The zone of the result, or else one that the last argument names, or else that of the time. CAST's names a type. */
    private static ZoneId zoneOf(Apply call, Type source) {
        if (call.type() instanceof ZonedType time) {
            return time.zone();
        }
        if (call.arguments().get(call.arguments().size() - 1) instanceof Value last
                && last.value() instanceof Bytes name
                && name.length() > 0
                && !call.function().equals("CAST")) {
            return ZonedType.zoneNamed(name.toString());
        }
        return source instanceof ZonedType time ? time.zone() : TimeZones.current();
    }

    /** For a result that is the same instant, with more or fewer digits. */
    public ValueRange instants(int scale) {
        return ticks(first, last, scale);
    }

    /** For the start of a period of some units. It lies less than a period before the time, wherever periods count from. */
    public ValueRange periodStarts(IntervalType unit, long count) {
        if (count < 1 || count > 1_000_000) {
            return ValueRange.UNKNOWN;
        }
        if (unit.compareTo(IntervalType.DAY) < 0) {
            long length =
                    unit.nanoseconds() * count / 1_000_000_000 + (unit.compareTo(IntervalType.SECOND) < 0 ? 2 : 0);
            IntSummaryStatistics offsets = offsetsNear(first);
            return ticks(first - length + 1 - (offsets.getMax() - offsets.getMin()), last, Types.scale(result));
        }
        LocalDate day = firstLocal().toLocalDate();
        LocalDate earliest = switch (unit) {
            case DAY -> day.minusDays(count - 1);
            case WEEK -> day.minusDays(7 * count - 1);
            case MONTH -> day.withDayOfMonth(1).minusMonths(count - 1);
            case QUARTER -> day.withDayOfMonth(1).minusMonths(3 * count - 1);
            default -> day.withDayOfYear(1).minusYears(count - 1);
        };
        return days(earliest.toEpochDay(), lastLocal().toLocalDate().toEpochDay());
    }

    /** For a day that lies from some days before the time's own to some days after it. */
    public ValueRange daysAround(int before, int after) {
        return days(
                firstLocal().toLocalDate().toEpochDay() - before,
                lastLocal().toLocalDate().toEpochDay() + after);
    }

    /** For a number that grows with the local time. */
    public ValueRange numbers(ToLongFunction<LocalDateTime> number) {
        return ValueRange.between(number.applyAsLong(firstLocal()), number.applyAsLong(lastLocal()));
    }

    /** A result that is a time is the day's midnight. */
    private ValueRange days(long earliest, long latest) {
        if (result.isDate()) {
            return earliest < 0 ? ValueRange.UNKNOWN : ValueRange.between(earliest, latest);
        }
        long start = earliest * DAY_SECONDS;
        long end = latest * DAY_SECONDS;
        return earliest < 0
                ? ValueRange.UNKNOWN
                : ticks(
                        start - offsetsNear(start).getMax(),
                        end - offsetsNear(end).getMin(),
                        Types.scale(result));
    }

    private static ValueRange ticks(long firstSecond, long lastSecond, int scale) {
        long perSecond = com.google.common.math.LongMath.pow(10, scale);
        return firstSecond < 0
                ? ValueRange.UNKNOWN
                : ValueRange.between(firstSecond * perSecond, (lastSecond + 1) * perSecond - 1);
    }

    /** Where clocks go back, a later time of the span may show less than its first. */
    private LocalDateTime firstLocal() {
        return LocalDateTime.ofEpochSecond(
                first + (source.isDate() ? 0 : offsetsNear(first).getMin()), 0, ZoneOffset.UTC);
    }

    private LocalDateTime lastLocal() {
        return LocalDateTime.ofEpochSecond(
                last + (source.isDate() ? 0 : offsetsNear(last).getMax()), 0, ZoneOffset.UTC);
    }

    private IntSummaryStatistics offsetsNear(long second) {
        ZoneRules rules = zone.getRules();
        Instant start = Instant.ofEpochSecond(second - NEARBY_SECONDS);
        IntSummaryStatistics offsets = new IntSummaryStatistics();
        offsets.accept(rules.getOffset(start).getTotalSeconds());
        for (ZoneOffsetTransition change = rules.nextTransition(start);
                change != null && change.toEpochSecond() <= second + NEARBY_SECONDS;
                change = rules.nextTransition(change.getInstant())) {
            offsets.accept(change.getOffsetAfter().getTotalSeconds());
        }
        return offsets;
    }
}
