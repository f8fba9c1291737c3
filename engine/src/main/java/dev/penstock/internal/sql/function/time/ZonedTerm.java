package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.SimpleType.DATE32;

import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.cast.TimeZoneTerms;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A date or time argument of a function, with the time zone in which the function reads it. A date stands for its
 * midnight in that zone.
 *
 * @param declaredZone the zone that the type of a result names
 */
record ZonedTerm(Term term, @Nullable ZoneId declaredZone) {
    /** The type in which a local time is held. */
    static final Type LOCAL_TYPE = new DateTime64Type(6, null);

    static final long DAY_SECONDS = 86_400;

    private static final long FIRST_SECOND = Ticks.FIRST_DAY * DAY_SECONDS;
    private static final long LAST_SECOND = (Ticks.LAST_DAY + 1) * DAY_SECONDS - 1;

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
        return Objects.requireNonNullElse(declaredZone, ZonedType.SERVER_ZONE);
    }

    boolean isUtc() {
        return TimeZoneTerms.isUtc(zone());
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

    /** The local DATE or TIMESTAMP in the zone, clamped to the years 0 to 9999. */
    Term local() {
        if (type().isDate()) {
            return term;
        }
        if (scale() > 6) {
            return TimeZoneTerms.toLocal(Terms.sql(LOCAL_TYPE, "make_timestamp({0})", ticks(6)), zone());
        }
        Term shown = TimeZoneTerms.toLocal(term, zone());
        return isExtended()
                ? Terms.sql(
                        LOCAL_TYPE,
                        "least(greatest({0}, TIMESTAMP '0000-01-01'), TIMESTAMP '9999-12-31 23:59:59.999999')",
                        shown)
                : shown;
    }

    /** The Date32 that calendars show. */
    Term day() {
        return Terms.sql(DATE32, "{0}", local());
    }

    /** Days since 1970, by the calendar of the zone. */
    Term days() {
        return type().isDate() ? Ticks.days(term) : Ticks.periods(localTime(), DAY_SECONDS);
    }

    Term localTime() {
        return Terms.sql(LOCAL_TYPE, "{0}", local());
    }

    /** A DateTime or a DateTime64. */
    Term instant() {
        return type().isDate() ? instantOfLocal(term) : term;
    }

    /** The instant of a local TIMESTAMP, or of a DATE's midnight, in the zone. */
    Term instantOfLocal(Term shown) {
        return TimeZoneTerms.toInstant(Terms.sql(LOCAL_TYPE, "{0}", shown), dateTime64(6));
    }

    /** Without its fraction, which is cut off toward 1970, as ClickHouse does before it rounds or names a time. */
    ZonedTerm inWholeSeconds() {
        if (scale() == 0) {
            return this;
        }
        String seconds = scale() > 6 ? "epoch_ns({0}) // 1000000000" : "epoch_us({0}) // 1000000";
        return new ZonedTerm(Terms.sql(dateTime64(0), "make_timestamp(" + seconds + " * 1000000)", term), declaredZone);
    }

    Term seconds() {
        return ticks(0);
    }

    Term ticks(int scale) {
        return Ticks.of(instant(), scale);
    }

    /** The nanoseconds past the second. */
    Term nanoseconds() {
        if (scale() == 0) {
            return Constant.of(0);
        }
        return Terms.sql(
                INT64,
                "({0} % {1} + {1}) % {1} * {2}",
                ticks(scale()),
                Constant.of(Ticks.perSecond(scale())),
                Constant.of(Ticks.perSecond(9 - scale())));
    }

    /** A count of periods since 1970, which stops at the ends of its type for a Date32 and otherwise wraps around. */
    Term periodCount(IntegerType result, Term count) {
        return Casts.to(
                result,
                type().kind() == TypeKind.DATE32
                        ? Ticks.clamped(count, 0, result.maximum().longValue())
                        : count);
    }

    /** Reads a value of this moment's type in its zone. */
    Function<Object, ZonedDateTime> reader() {
        ZoneId zone = zone();
        if (type().isDate()) {
            return days -> LocalDate.ofEpochDay((Long) days).atStartOfDay(zone);
        }
        long perSecond = Ticks.perSecond(scale());
        long nanosecondsEach = Ticks.perSecond(9 - scale());
        return ticks -> Instant.ofEpochSecond(
                        Math.max(FIRST_SECOND, Math.min(Math.floorDiv((Long) ticks, perSecond), LAST_SECOND)),
                        Math.floorMod((Long) ticks, perSecond) * nanosecondsEach)
                .atZone(zone);
    }
}
