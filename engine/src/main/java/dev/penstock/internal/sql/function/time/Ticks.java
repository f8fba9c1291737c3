package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.math.BigInteger;
import java.time.LocalDate;

/** Turns dates and times into Int64 counts since 1970, and back. Counts round down, also before 1970. */
final class Ticks {
    static final long FIRST_DAY = LocalDate.of(0, 1, 1).toEpochDay();
    static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
    static final long LAST_DATE = 0xFFFF;
    static final long LAST_DATE_TIME = 0xFFFF_FFFFL;

    private Ticks() {}

    static long perSecond(int scale) {
        return BigInteger.TEN.pow(scale).longValue();
    }

    static Term days(Term date) {
        return Terms.sql(INT64, "{0} - DATE '1970-01-01'", date);
    }

    static Term of(Term time, int scale) {
        int held = storageScale(time.type());
        return scale <= held
                ? divided(time, perSecond(held - scale))
                : checkedSum(Constant.of(0), of(time, held), perSecond(scale - held));
    }

    /** Fails, in ClickHouse's terms, where {@code start + count * each} is no Int64. */
    static Term checkedSum(Term start, Term count, long each) {
        return Terms.sql(
                INT64,
                "CASE WHEN abs({0} + CAST({1} AS DOUBLE) * %d) > 9.22337e18 THEN {2} ELSE {0} + {1} * %<d END"
                        .formatted(each),
                start,
                count,
                Terms.failure(INT64, DECIMAL_OVERFLOW, "A time is beyond the range of its scale. Use a coarser one"));
    }

    /** How many periods of that many seconds have passed. */
    static Term periods(Term time, long seconds) {
        long perSecond = perSecond(storageScale(time.type()));
        return seconds < Long.MAX_VALUE / 4 / perSecond
                ? divided(time, seconds * perSecond)
                : floorDiv(of(time, 0), seconds);
    }

    static Term floorDiv(Term number, long divisor) {
        return divisor == 1
                ? number
                : Terms.sql(INT64, "({0} - (({0} >> 63) & " + (divisor - 1) + ")) // " + divisor, number);
    }

    static Term times(Term number, long factor) {
        return factor == 1 ? number : Terms.sql(INT64, "{0} * " + factor, number);
    }

    static Term plus(Term left, Term right) {
        return Terms.sql(INT64, "{0} + {1}", left, right);
    }

    static Term clamped(Term number, long lowest, long highest) {
        return Terms.sql(INT64, "least(greatest({0}, " + lowest + "), " + highest + ")", number);
    }

    static Term notNegative(Term number) {
        return Terms.sql(INT64, "greatest({0}, 0)", number);
    }

    /** A Date wraps around, and a Date32 stops at the years of four digits. */
    static Term toDate(Type type, Term days) {
        Term held = type == SimpleType.DATE
                ? Terms.sql(INT64, "{0} & " + LAST_DATE, days)
                : clamped(days, FIRST_DAY, LAST_DAY);
        return Terms.sql(type, "DATE '1970-01-01' + CAST({0} AS INTEGER)", held);
    }

    /** Fails where a count lies further from zero than a limit. */
    static Term within(Term count, long limit, String message) {
        if (count instanceof Constant constant
                && constant.value() instanceof Long value
                && value >= -limit
                && value <= limit) {
            return count;
        }
        return Terms.sql(
                INT64,
                "CASE WHEN {0} NOT BETWEEN -%d AND %<d THEN {1} ELSE {0} END".formatted(limit),
                count,
                Terms.failure(INT64, DECIMAL_OVERFLOW, message));
    }

    /** A DateTime wraps around, and a DateTime64 fails beyond what DuckDB holds. */
    static Term toTime(Type type, Term ticks) {
        int held = storageScale(type);
        long factor = perSecond(held - ((ZonedType) type).scale());
        long limit = (held == 9 ? Long.MAX_VALUE - 1 : Long.MAX_VALUE / 2) / factor;
        Term fitting = type.kind() == TypeKind.DATE_TIME
                ? Terms.sql(INT64, "{0} & " + LAST_DATE_TIME, ticks)
                : within(
                        ticks,
                        limit,
                        "A DateTime64 cannot lie that far from 1970. Check the unit of the number that it is made from");
        return Terms.sql(type, held == 9 ? "make_timestamp_ns({0})" : "make_timestamp({0})", times(fitting, factor));
    }

    private static Term divided(Term time, long divisor) {
        Term units = Terms.sql(INT64, storageScale(time.type()) == 9 ? "epoch_ns({0})" : "epoch_us({0})", time);
        return time.type().kind() == TypeKind.DATE_TIME
                ? Terms.sql(INT64, "{0} // " + divisor, units)
                : floorDiv(units, divisor);
    }

    /** DuckDB counts microseconds or nanoseconds. */
    private static int storageScale(Type time) {
        return ((ZonedType) time).scale() > 6 ? 9 : 6;
    }
}
