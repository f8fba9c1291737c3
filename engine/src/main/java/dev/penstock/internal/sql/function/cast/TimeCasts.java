package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.LocalTimeConverter;
import dev.penstock.internal.sql.plan.Term;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.ZoneId;

/** Casts to dates and times, from each other and from numbers. Types are bare. */
final class TimeCasts {
    private static final long DAY_SECONDS = 86_400;
    private static final long LAST_DATE = 0xFFFF;
    private static final long LAST_DATE_TIME = 0xFFFFFFFFL;
    private static final long LAST_DATE32 = LocalDate.of(2299, 12, 31).toEpochDay();
    private static final long FIRST_SECOND = LocalDate.of(0, 1, 1).toEpochDay() * DAY_SECONDS;
    private static final long LAST_SECOND = LocalDate.of(10_000, 1, 1).toEpochDay() * DAY_SECONDS - 1;
    static final long FIRST_DATE32 = LocalDate.of(1900, 1, 1).toEpochDay();

    private TimeCasts() {}

    static Term to(Type target, Term term) {
        Type source = term.type();
        if ((source.kind() == TypeKind.ENUM || source.kind() == TypeKind.INTERVAL)
                && (target == SimpleType.DATE || target.kind() == TypeKind.DATE_TIME)) {
            return to(target, Casts.to(target == SimpleType.DATE ? UINT16 : UINT32, term));
        }
        if (source.kind() == TypeKind.INTERVAL && target == SimpleType.DATE32) {
            return new Conversion(
                            target, value -> clamp(INT64, value, FIRST_SECOND / DAY_SECONDS, LAST_SECOND / DAY_SECONDS))
                    .of(term);
        }
        if (target.isDate()) {
            return toDate(target, term, source instanceof ZonedType time ? time.zone() : ZonedType.SERVER_ZONE);
        }
        if (source.isDate()) {
            return midnight(target, term);
        }
        if (source.isDateTime()) {
            return rescale(target, term);
        }
        Term number = NumberCasts.asNumber(term);
        return number.type().isInteger() || target.kind() == TypeKind.DATE_TIME
                ? fromSeconds(target, number)
                : fromFraction(target, number);
    }

    /** The nearest date or time of its own type that a Date or a DateTime can hold. */
    static Term saturated(Type target, Term term) {
        long lastSecond = target == SimpleType.DATE ? (LAST_DATE + 1) * DAY_SECONDS - 1 : LAST_DATE_TIME;
        long last = term.type() instanceof ZonedType time
                ? lastSecond * time.ticksPerSecond()
                : target == SimpleType.DATE ? LAST_DATE : LAST_DATE_TIME / DAY_SECONDS - 1;
        return new Conversion(term.type(), value -> Math.max(0, Math.min((Long) value, last))).of(term);
    }

    /** The zone says on which day an instant falls. */
    static Term toDate(Type target, Term term, ZoneId zone) {
        Type source = term.type();
        boolean narrow = target == SimpleType.DATE;
        String fits = "{0} >= DATE '1970-01-01' AND {0} < DATE '2149-06-07'";
        if (source.isDate()) {
            Conversion days = new Conversion(target, value -> narrow ? UINT16.wrap((Long) value) : value);
            return narrow ? days.of(term, fits, "{0}") : days.of(term, "{0}");
        }
        LocalTimeConverter clock = new LocalTimeConverter(zone);
        if (!(source instanceof ZonedType time)) {
            return fromDaysOrSeconds(target, NumberCasts.asNumber(term), clock, TimeZoneTerms.isUtc(zone));
        }
        long perSecond = time.ticksPerSecond();
        Conversion conversion = new Conversion(target, value -> {
            long seconds = narrow ? (Long) value / perSecond : Math.floorDiv((Long) value, perSecond);
            long day = Math.floorDiv(clock.toLocalSeconds(seconds), DAY_SECONDS);
            return !narrow ? day : source.kind() == TypeKind.DATE_TIME ? Math.max(0, day) : UINT16.wrap(day);
        });
        if (!TimeZoneTerms.isUtc(zone)) {
            return conversion.of(term);
        }
        return source.kind() == TypeKind.DATE_TIME ? conversion.of(term, "{0}") : conversion.of(term, fits, "{0}");
    }

    /** A number counts days while that gives a date of the type, and seconds from there on. */
    private static Term fromDaysOrSeconds(Type target, Term number, LocalTimeConverter clock, boolean utc) {
        boolean narrow = target == SimpleType.DATE;
        long lastDay = narrow ? LAST_DATE : LAST_DATE32;
        long lastSecond = narrow ? LAST_DATE_TIME : (LAST_DATE32 + 1) * DAY_SECONDS - 1;
        Conversion conversion = new Conversion(target, value -> {
            if (overflows(number.type(), value) && (narrow || number.type().isInteger())) {
                long day = Math.floorDiv(clock.toLocalSeconds(Math.max(FIRST_SECOND, overflowed(value))), DAY_SECONDS);
                return narrow ? UINT16.wrap(day) : day;
            }
            long count = clamp(number.type(), value, narrow ? 0 : FIRST_DATE32, lastSecond);
            return count <= lastDay ? count : Math.min(lastDay, clock.toLocalSeconds(count) / DAY_SECONDS);
        });
        if (!number.type().isInteger()) {
            return conversion.of(number);
        }
        return conversion.of(
                number,
                "{0} BETWEEN 0 AND " + (utc ? lastSecond : lastDay),
                "DATE '1970-01-01' + CAST(CASE WHEN {0} > " + lastDay
                        + " THEN CAST({0} AS BIGINT) // 86400 ELSE {0} END AS INTEGER)");
    }

    private static Term midnight(Type target, Term date) {
        ZonedType time = (ZonedType) target;
        LocalTimeConverter clock = new LocalTimeConverter(time.zone());
        Conversion conversion = new Conversion(target, value -> {
            long seconds = clock.toEpochSeconds((Long) value * DAY_SECONDS);
            if (target.kind() == TypeKind.DATE_TIME64) {
                return Math.min(seconds, lastSecond(target)) * time.ticksPerSecond();
            }
            // East of Greenwich the first Date starts before 1970, and ClickHouse takes the next midnight.
            return UINT32.wrap(seconds < 0 && date.type() == SimpleType.DATE ? seconds + DAY_SECONDS : seconds);
        });
        if (!TimeZoneTerms.isUtc(time.zone())) {
            return conversion.of(date);
        }
        return target.kind() == TypeKind.DATE_TIME64 && time.scale() <= 6
                ? conversion.of(date, "{0}")
                : conversion.of(date, "{0} BETWEEN DATE '1970-01-01' AND DATE '2106-02-07'", "{0}");
    }

    private static Term rescale(Type target, Term term) {
        Type source = term.type();
        int from = Types.scale(source);
        int to = Types.scale(target);
        long perSecond = ((ZonedType) source).ticksPerSecond();
        boolean narrows = target.kind() == TypeKind.DATE_TIME && source.kind() == TypeKind.DATE_TIME64;
        Conversion conversion = new Conversion(
                target,
                value -> narrows
                        ? UINT32.wrap(Math.floorDiv((Long) value, perSecond))
                        : ticks(target, NumberValues.exact(source, value)));
        if (!narrows && from <= to && (to <= 6 || from > 6 || source.kind() == TypeKind.DATE_TIME)) {
            return conversion.of(term, "{0}");
        }
        long unit = BigInteger.TEN.pow(9 - to).longValue();
        return conversion.of(
                term,
                "{0} BETWEEN TIMESTAMP '1970-01-01' AND TIMESTAMP '2106-01-01'",
                "make_timestamp_ns(epoch_ns({0}) // " + unit + " * " + unit + ")");
    }

    private static Term fromSeconds(Type target, Term number) {
        long perSecond = ((ZonedType) target).ticksPerSecond();
        long first = firstSecond(target);
        long last = lastSecond(target);
        Conversion conversion = new Conversion(
                target,
                value -> target.kind() == TypeKind.DATE_TIME && overflows(number.type(), value)
                        ? UINT32.wrap(overflowed(value))
                        : clamp(number.type(), value, first, last) * perSecond);
        boolean whole = number.type().isInteger();
        String sql = "make_timestamp(CAST(" + (whole ? "{0}" : "trunc({0})") + " AS BIGINT) * 1000000)";
        return whole && UINT32.holds(IntegerType.of(number.type()))
                ? conversion.of(number, sql)
                : conversion.of(number, "{0} BETWEEN 0 AND 4000000000", sql);
    }

    private static Term fromFraction(Type target, Term number) {
        Type source = number.type();
        if (source instanceof DecimalType) {
            return new Conversion(target, value -> ticks(target, NumberValues.exact(source, value))).of(number);
        }
        int scale = Types.scale(target);
        long perSecond = ((ZonedType) target).ticksPerSecond();
        Conversion conversion = new Conversion(target, value -> {
            double seconds =
                    Math.max((double) firstSecond(target), Math.min((double) lastSecond(target), (Double) value));
            if (Double.isNaN(seconds)) {
                throw NumberValues.overflow(target, "nan");
            }
            double scaled = source == FLOAT32 ? (float) seconds * (float) perSecond : seconds * perSecond;
            return ticks(target, new BigDecimal(scaled).movePointLeft(scale));
        });
        return source == FLOAT32
                ? conversion.of(number)
                : conversion.of(
                        number,
                        "{0} BETWEEN 0 AND 4000000000",
                        "make_timestamp_ns(CAST(trunc(CAST({0} AS DOUBLE) * " + perSecond + ") AS BIGINT) * "
                                + 1_000_000_000 / perSecond + ")");
    }

    private static long firstSecond(Type type) {
        return type instanceof DateTime64Type time ? Math.max(FIRST_SECOND, Long.MIN_VALUE / time.ticksPerSecond()) : 0;
    }

    private static long lastSecond(Type type) {
        return type instanceof DateTime64Type time
                ? Math.min(LAST_SECOND, Long.MAX_VALUE / time.ticksPerSecond())
                : LAST_DATE_TIME;
    }

    /** Cuts off toward 1970. */
    private static long ticks(Type target, BigDecimal seconds) {
        BigInteger ticks = seconds.movePointRight(Types.scale(target)).toBigInteger();
        if (!INT64.holds(ticks) || seconds.abs().doubleValue() > 2.0 * LAST_SECOND) {
            throw NumberValues.overflow(target, seconds + " seconds");
        }
        return ticks.longValue();
    }

    /** ClickHouse holds seconds in an Int64, where these turn negative. */
    private static boolean overflows(Type type, Object value) {
        return value instanceof Double number ? number >= 0x1p63 : type == UINT64 && (Long) value < 0;
    }

    private static long overflowed(Object value) {
        return value instanceof Long bits ? bits : Long.MIN_VALUE;
    }

    /** A double is exact between all the limits that are used here. */
    private static long clamp(Type type, Object value, long least, long greatest) {
        double number = NumberValues.toDouble(type, value);
        return Double.isNaN(number) ? least : Math.max(least, Math.min(greatest, (long) number));
    }
}
