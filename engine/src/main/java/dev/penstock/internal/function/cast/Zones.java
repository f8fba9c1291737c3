package dev.penstock.internal.function.cast;

import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.plan.Terms;
import dev.penstock.internal.text.WallClock;
import dev.penstock.internal.type.DateTime64Type;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.type.ZonedType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.LongUnaryOperator;

/**
 * Builds plan terms that convert between instants and the local time of a zone. A local time is held as a DateTime64 in
 * UTC, so that DuckDB's calendar functions read it correctly. NULL gives NULL, and UTC costs nothing.
 */
public final class Zones {
    private Zones() {}

    public static boolean isUtc(ZoneId zone) {
        return zone.normalized().equals(ZoneOffset.UTC);
    }

    /** What the clocks of a zone show at a DateTime or a DateTime64. The result has the same scale. */
    public static Term toLocal(Term instant, ZoneId zone) {
        ZonedType type = (ZonedType) instant.type().bare();
        return shift(instant, new DateTime64Type(type.scale(), null), zone, new WallClock(zone)::shownAt);
    }

    /** When the clocks of a type's zone show a local time, which has that type's scale. */
    public static Term toInstant(Term local, Type target) {
        ZoneId zone = ((ZonedType) target).zone();
        return shift(local, target, zone, new WallClock(zone)::secondsWhenShowing);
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
