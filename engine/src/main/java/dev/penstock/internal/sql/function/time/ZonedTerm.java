package dev.penstock.internal.sql.function.time;

import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.spi.TimeZones;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A date or time argument of a function, with the time zone in which the function reads it. A date stands for its
 * midnight in that zone.
 *
 * @param declaredZone the zone that the type of a result names
 * @param cutsFraction see {@link #inWholeSeconds}
 */
record ZonedTerm(Term term, @Nullable ZoneId declaredZone, boolean cutsFraction) {
    ZonedTerm(Term term, @Nullable ZoneId declaredZone) {
        this(term, declaredZone, false);
    }

    static ZonedTerm of(Term term) {
        return new ZonedTerm(term, term.type() instanceof ZonedType zoned ? zoned.declaredZone() : null);
    }

    /** One argument, in the zone that another names if the call has that many. */
    static ZonedTerm of(Arguments arguments, int index, int zoneIndex) {
        ZoneId named = zoneAt(arguments, zoneIndex);
        return named == null ? of(arguments.get(index)) : new ZonedTerm(arguments.get(index), named);
    }

    static @Nullable ZoneId zoneAt(Arguments arguments, int index) {
        return index < arguments.count() ? ZonedType.zoneNamed(arguments.constantText(index)) : null;
    }

    /** For a call whose result has no zone, or whose first argument must bring one. */
    static void refuseZoneOfDate(Arguments arguments, int zoneIndex) {
        if (arguments.type(0).isDate() && zoneIndex < arguments.count()) {
            throw arguments.illegalTypes();
        }
    }

    Type type() {
        return term.type();
    }

    ZoneId zone() {
        return Objects.requireNonNullElse(declaredZone, TimeZones.current());
    }

    boolean isUtc() {
        return zone().normalized().equals(ZoneOffset.UTC);
    }

    /** Whether it may lie before 1970 or after 2149. */
    boolean isExtended() {
        return type().kind() == TypeKind.DATE32 || type().kind() == TypeKind.DATE_TIME64;
    }

    int scale() {
        return type() instanceof ZonedType zoned ? zoned.scale() : 0;
    }

    DateTimeType dateTime() {
        return new DateTimeType(declaredZone);
    }

    DateTime64Type dateTime64(int scale) {
        return new DateTime64Type(scale, declaredZone);
    }

    /** Without its fraction, which is cut off toward 1970, as ClickHouse does before it rounds or names a time. */
    ZonedTerm inWholeSeconds() {
        return new ZonedTerm(term, declaredZone, true);
    }

    TimeReader reader() {
        return new TimeReader(type(), zone(), cutsFraction);
    }

    /** A function of the value as its column holds it. */
    Term map(Type result, LongUnaryOperator function) {
        return KernelTerms.map(result, term, function);
    }

    /**
     * A function of the local day, in days since 1970. Rows that come together mostly lie within few days, so the function is computed once for each of those, and may be costly.
     */
    Term mapDay(Type result, LongUnaryOperator function) {
        TimeReader reader = reader();
        return KernelTerms.of(result, input -> mapDays(input.longs(0), reader, function), term);
    }

    private static LongColumn mapDays(LongColumn values, TimeReader reader, LongUnaryOperator function) {
        long[] days = new long[values.size()];
        long first = Long.MAX_VALUE;
        long last = Long.MIN_VALUE;
        for (int row = 0; row < days.length; row++) {
            days[row] = reader.day(values.getLong(row));
            first = Math.min(first, days[row]);
            last = Math.max(last, days[row]);
        }
        if (last - first >= days.length) {
            return LongColumn.of(days.length, row -> function.applyAsLong(days[row]));
        }
        long[] results = LongStream.rangeClosed(first, last).map(function).toArray();
        for (int row = 0; row < days.length; row++) {
            days[row] = results[(int) (days[row] - first)];
        }
        return new LongColumn(days);
    }

    /** Fits a count of periods since 1970 to a type. It stops at the type's ends for a Date32, and otherwise wraps around. */
    LongUnaryOperator periodCount(IntegerType result) {
        long most = result.maximum().longValue();
        return type().kind() == TypeKind.DATE32 ? count -> Ticks.clamped(count, 0, most) : result::wrap;
    }
}
