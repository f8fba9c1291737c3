package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * DateTime or DateTime64: a count of ticks since 1970, shown in a time zone. A tick is a second for DateTime, and the
 * last digit of the scale for DateTime64.
 */
public interface ZonedType {
    @Nullable
    ZoneId declaredZone();

    /** The digits after the decimal point of the seconds. */
    int scale();

    default ZoneId zone() {
        return Objects.requireNonNullElseGet(declaredZone(), TimeZones::current);
    }

    default long ticksPerSecond() {
        return BigInteger.TEN.pow(scale()).longValue();
    }

    /** Whether it is stored in nanoseconds, and not in microseconds. */
    default boolean hasNanoseconds() {
        return scale() > 6;
    }

    /** How many stored units, nanoseconds or microseconds, make one tick. */
    default long unitsPerTick() {
        return (hasNanoseconds() ? 1_000_000_000 : 1_000_000) / ticksPerSecond();
    }

    /** The largest number of ticks, before or after 1970, that fits 64 bits when converted to stored units. */
    default long maximumTicks() {
        return Long.MAX_VALUE / unitsPerTick();
    }

    static ZoneId zoneNamed(String name) {
        try {
            return ZoneId.of(name, Map.of("EST", "-05:00", "MST", "-07:00", "HST", "-10:00"));
        } catch (DateTimeException e) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Cannot load time zone " + SqlQuoting.string(name)
                            + Suggestions.hint(name, ZoneId.getAvailableZoneIds()),
                    e);
        }
    }
}
