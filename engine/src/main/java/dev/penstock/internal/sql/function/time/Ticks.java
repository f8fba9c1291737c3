package dev.penstock.internal.sql.function.time;

import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import java.time.LocalDate;
import java.util.stream.LongStream;

/** Arithmetic on dates and times as columns hold them: days, or ticks of some scale, since 1970. */
final class Ticks {
    static final long DAY_SECONDS = 86_400;
    static final long FIRST_DAY = LocalDate.of(0, 1, 1).toEpochDay();
    static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
    static final long LAST_DATE = 0xFFFF;
    static final long LAST_DATE_TIME = 0xFFFF_FFFFL;

    private static final long[] PER_SECOND =
            LongStream.iterate(1, ticks -> ticks * 10).limit(10).toArray();

    private Ticks() {}

    static long perSecond(int scale) {
        return PER_SECOND[scale];
    }

    /** Fails, in ClickHouse's terms, where {@code start + count * each} is no Int64. */
    static long checkedSum(long start, long count, long each) {
        try {
            return Math.addExact(start, Math.multiplyExact(count, each));
        } catch (ArithmeticException e) {
            throw new DataException(DECIMAL_OVERFLOW, "A time is beyond the range of its scale. Use a coarser one");
        }
    }

    static long clamped(long number, long lowest, long highest) {
        return Math.min(Math.max(number, lowest), highest);
    }

    /** Fails where a count lies further from zero than a limit. */
    static long within(long count, long limit, String message) {
        if (count < -limit || count > limit) {
            throw new DataException(DECIMAL_OVERFLOW, message);
        }
        return count;
    }

    /** A Date wraps around, and a Date32 stops at the years of four digits. */
    static long toDate(Type type, long days) {
        return type == SimpleType.DATE ? days & LAST_DATE : clamped(days, FIRST_DAY, LAST_DAY);
    }

    /** A DateTime wraps around. */
    static long toDateTime(long seconds) {
        return seconds & LAST_DATE_TIME;
    }

    /** A DateTime64 fails beyond what DuckDB holds, which counts microseconds or nanoseconds. */
    static long toDateTime64(int scale, long ticks) {
        long limit =
                scale > 6 ? (Long.MAX_VALUE - 1) / perSecond(9 - scale) : Long.MAX_VALUE / 2 / perSecond(6 - scale);
        return within(
                ticks,
                limit,
                "A DateTime64 cannot lie that far from 1970. Check the unit of the number that it is made from");
    }
}
