package dev.penstock.internal.sql.function.cast;

import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.LocalTimeConverter;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.LongUnaryOperator;

/**
 * Builds plan terms that convert between instants and the local time of a zone. A local time is held as a DateTime64 in
 * UTC, so that DuckDB's calendar functions read it correctly. NULL gives NULL, and UTC costs nothing.
 */
public final class TimeZoneTerms {
    private TimeZoneTerms() {}

    public static boolean isUtc(ZoneId zone) {
        return zone.normalized().equals(ZoneOffset.UTC);
    }

    /** What the clocks of a zone show at a DateTime or a DateTime64. The result has the same scale. */
    public static Term toLocal(Term instant, ZoneId zone) {
        ZonedType type = (ZonedType) instant.type().bare();
        return shift(
                instant, new DateTime64Type(type.scale(), null), zone, new LocalTimeConverter(zone)::toLocalSeconds);
    }

    /** When the clocks of a type's zone show a local time, which has that type's scale. */
    public static Term toInstant(Term local, Type target) {
        ZoneId zone = ((ZonedType) target).zone();
        return shift(local, target, zone, new LocalTimeConverter(zone)::toEpochSeconds);
    }

    private static Term shift(Term time, Type target, ZoneId zone, LongUnaryOperator seconds) {
        long perSecond = ((ZonedType) target).ticksPerSecond();
        Conversion conversion = new Conversion(target, value -> {
            long ticks = (Long) value;
            return seconds.applyAsLong(Math.floorDiv(ticks, perSecond)) * perSecond + Math.floorMod(ticks, perSecond);
        });
        return isUtc(zone) && !(time instanceof Constant) ? Terms.retyped(time, target) : conversion.of(time);
    }
}
