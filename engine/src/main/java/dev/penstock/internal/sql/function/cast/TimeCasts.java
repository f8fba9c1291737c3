package dev.penstock.internal.sql.function.cast;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;

import com.google.common.math.LongMath;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.LocalTimeConverter;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.spi.TimeZones;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.LongUnaryOperator;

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
            return toDate(target, term, source instanceof ZonedType time ? time.zone() : TimeZones.current());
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
        return Conversion.ofLongs(term.type(), value -> Math.max(0, Math.min(value, last)))
                .of(term);
    }

    /** The zone says on which day an instant falls. */
    static Term toDate(Type target, Term term, ZoneId zone) {
        Type source = term.type();
        boolean narrow = target == SimpleType.DATE;
        if (source.isDate()) {
            return narrow
                    ? Conversion.ofLongs(target, UINT16::wrap).of(term)
                    : Conversion.ofLongs(target, day -> day).of(term, "{0}");
        }
        LocalTimeConverter clock = LocalTimeConverter.of(zone);
        if (!(source instanceof ZonedType time)) {
            return fromDaysOrSeconds(target, NumberCasts.asNumber(term), clock);
        }
        long perSecond = time.ticksPerSecond();
        boolean isDateTime = source.kind() == TypeKind.DATE_TIME;
        Conversion conversion = Conversion.ofLongs(target, ticks -> {
            long seconds = narrow ? ticks / perSecond : Math.floorDiv(ticks, perSecond);
            long day = Math.floorDiv(clock.toLocalSeconds(seconds), DAY_SECONDS);
            return !narrow ? day : isDateTime ? Math.max(0, day) : UINT16.wrap(day);
        });
        return isDateTime && isUtc(zone) ? conversion.of(term, "{0}") : conversion.of(term);
    }

    /** A number counts days while that gives a date of the type, and seconds from there on. */
    private static Term fromDaysOrSeconds(Type target, Term number, LocalTimeConverter clock) {
        boolean narrow = target == SimpleType.DATE;
        long lastDay = narrow ? LAST_DATE : LAST_DATE32;
        long lastSecond = narrow ? LAST_DATE_TIME : (LAST_DATE32 + 1) * DAY_SECONDS - 1;
        LongUnaryOperator ofCount =
                count -> count <= lastDay ? count : Math.min(lastDay, clock.toLocalSeconds(count) / DAY_SECONDS);
        LongUnaryOperator ofOverflow = seconds -> {
            long day = Math.floorDiv(clock.toLocalSeconds(Math.max(FIRST_SECOND, seconds)), DAY_SECONDS);
            return narrow ? UINT16.wrap(day) : day;
        };
        Type source = number.type();
        long first = narrow ? 0 : FIRST_DATE32;
        if (source.isInteger()) {
            return Conversion.ofLongs(
                            target,
                            count -> source == UINT64 && count < 0
                                    ? ofOverflow.applyAsLong(count)
                                    : ofCount.applyAsLong(Math.max(first, Math.min(count, lastSecond))))
                    .of(number);
        }
        return new Conversion(
                        target,
                        value -> narrow && overflows(value)
                                ? ofOverflow.applyAsLong(Long.MIN_VALUE)
                                : ofCount.applyAsLong(clamp(source, value, first, lastSecond)))
                .of(number);
    }

    private static Term midnight(Type target, Term date) {
        ZonedType time = (ZonedType) target;
        LocalTimeConverter clock = LocalTimeConverter.of(time.zone());
        if (target.kind() == TypeKind.DATE_TIME64) {
            long last = lastSecond(target);
            long perSecond = time.ticksPerSecond();
            Conversion conversion = Conversion.ofLongs(
                    target, day -> Math.min(clock.toEpochSeconds(day * DAY_SECONDS), last) * perSecond);
            return isUtc(time.zone()) && time.scale() <= 6 ? conversion.of(date, "{0}") : conversion.of(date);
        }
        boolean narrow = date.type() == SimpleType.DATE;
        return Conversion.ofLongs(target, day -> {
                    long seconds = clock.toEpochSeconds(day * DAY_SECONDS);
                    // East of Greenwich the first Date starts before 1970, and ClickHouse takes the next midnight.
                    return UINT32.wrap(seconds < 0 && narrow ? seconds + DAY_SECONDS : seconds);
                })
                .of(date);
    }

    private static Term rescale(Type target, Term term) {
        Type source = term.type();
        long given = ((ZonedType) source).ticksPerSecond();
        long wanted = ((ZonedType) target).ticksPerSecond();
        if (target.kind() == TypeKind.DATE_TIME && source.kind() == TypeKind.DATE_TIME64) {
            return Conversion.ofLongs(target, ticks -> UINT32.wrap(Math.floorDiv(ticks, given)))
                    .of(term);
        }
        long factor = Math.max(1, wanted / given);
        long divisor = Math.max(1, given / wanted);
        long safe = Math.min(Long.MAX_VALUE / factor, LongMath.saturatedMultiply(LAST_SECOND, given));
        Conversion conversion = Conversion.ofLongs(
                target,
                ticks -> ticks > -safe && ticks < safe
                        ? ticks * factor / divisor
                        : ticks(target, BoxedNumberConversions.exact(source, ticks)));
        boolean isExact = given <= wanted
                && (Types.scale(target) <= 6 || Types.scale(source) > 6 || source.kind() == TypeKind.DATE_TIME);
        return isExact ? conversion.of(term, "{0}") : conversion.of(term);
    }

    private static Term fromSeconds(Type target, Term number) {
        long perSecond = ((ZonedType) target).ticksPerSecond();
        long first = firstSecond(target);
        long last = lastSecond(target);
        Type source = number.type();
        boolean wraps = target.kind() == TypeKind.DATE_TIME;
        if (source.isInteger()) {
            return Conversion.ofLongs(target, seconds -> {
                        if (source == UINT64 && seconds < 0) {
                            return wraps ? UINT32.wrap(seconds) : last * perSecond;
                        }
                        return Math.max(first, Math.min(seconds, last)) * perSecond;
                    })
                    .of(number);
        }
        return new Conversion(
                        target, value -> wraps && overflows(value) ? 0 : clamp(source, value, first, last) * perSecond)
                .of(number, "{0} BETWEEN 0 AND 4000000000", "make_timestamp(CAST(trunc({0}) AS BIGINT) * 1000000)");
    }

    private static Term fromFraction(Type target, Term number) {
        Type source = number.type();
        if (source instanceof DecimalType) {
            return new Conversion(target, value -> ticks(target, BoxedNumberConversions.exact(source, value)))
                    .of(number);
        }
        int scale = Types.scale(target);
        long perSecond = ((ZonedType) target).ticksPerSecond();
        Conversion conversion = new Conversion(target, value -> {
            double seconds =
                    Math.max((double) firstSecond(target), Math.min((double) lastSecond(target), (Double) value));
            if (Double.isNaN(seconds)) {
                throw BoxedNumberConversions.overflow(target, "nan");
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
            throw BoxedNumberConversions.overflow(target, seconds + " seconds");
        }
        return ticks.longValue();
    }

    /** ClickHouse holds seconds in an Int64, where such a float becomes the least value. */
    private static boolean overflows(Object value) {
        return value instanceof Double number && number >= 0x1p63;
    }

    private static boolean isUtc(ZoneId zone) {
        return zone.normalized().equals(ZoneOffset.UTC);
    }

    /** A double is exact between all the limits that are used here. */
    private static long clamp(Type type, Object value, long least, long greatest) {
        double number = BoxedNumberConversions.toDouble(type, value);
        return Double.isNaN(number) ? least : Math.max(least, Math.min(greatest, (long) number));
    }
}
