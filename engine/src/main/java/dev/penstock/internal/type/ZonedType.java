package dev.penstock.internal.type;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What DateTime and DateTime64 share: a count of ticks since 1970, shown in a time zone. */
public interface ZonedType {
    /** The zone of a type that names none. */
    ZoneId SERVER_ZONE = ZoneId.of(ServerIdentity.TIME_ZONE);

    @Nullable
    ZoneId declaredZone();

    /** The digits after the decimal point of the seconds. */
    int scale();

    default ZoneId zone() {
        return Objects.requireNonNullElse(declaredZone(), SERVER_ZONE);
    }

    default long ticksPerSecond() {
        return BigInteger.TEN.pow(scale()).longValue();
    }

    /** Whether it is stored in nanoseconds, and not in microseconds. */
    default boolean hasNanoseconds() {
        return scale() > 6;
    }

    /** How many of those make one tick. */
    default long unitsPerTick() {
        return (hasNanoseconds() ? 1_000_000_000 : 1_000_000) / ticksPerSecond();
    }

    /** The most ticks on either side of 1970 whose units fit 64 bits. */
    default long mostTicks() {
        return Long.MAX_VALUE / unitsPerTick();
    }

    static ZoneId zoneNamed(String name) {
        try {
            return ZoneId.of(name, Map.of("EST", "-05:00", "MST", "-07:00", "HST", "-10:00"));
        } catch (DateTimeException e) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Cannot load time zone " + Quoting.string(name)
                            + Suggestions.hint(name, ZoneId.getAvailableZoneIds()),
                    e);
        }
    }
}
