package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_DATETIME;

import com.google.common.base.Strings;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The functions of timestamps that come from MySQL and Spark, where a timestamp has no time zone. */
final class TimestampFunctions {
    private static final DateTime64Type TIMESTAMP = new DateTime64Type(6, null);
    private static final Pattern DURATION =
            Pattern.compile("(-?)([0-9]{1,5}):([0-9]{2}):([0-9]{2})(?:\\.([0-9]{1,6})[0-9]*)?");

    static final List<FunctionDefinition> ROWS = List.of(
            scalar("timestamp").with(ANY_CASE).takes(TEXT).optional(TEXT).by(TimestampFunctions::timestamp),
            shifting(scalar("toUTCTimestamp", "to_utc_timestamp"), -1),
            shifting(scalar("fromUTCTimestamp", "from_utc_timestamp"), 1));

    private TimestampFunctions() {}

    private static Term timestamp(Arguments arguments) {
        Term time = Casts.to(TIMESTAMP, arguments.get(0));
        if (arguments.count() == 1) {
            return time;
        }
        Term added = KernelTerms.of(
                INT64,
                Kernels.bytesToLong(TimestampFunctions::microseconds),
                Casts.to(SimpleType.STRING, arguments.get(1)));
        return KernelTerms.combine(TIMESTAMP, time, added, Long::sum);
    }

    private static long microseconds(byte[] text, int from, int to) {
        Matcher parts = DURATION.matcher(new String(text, from, to - from, StandardCharsets.ISO_8859_1));
        if (!parts.matches()) {
            throw new DataException(
                    CANNOT_PARSE_DATETIME,
                    "Cannot parse " + Ascii.excerpt(text, from, to) + " as a time to add. Write it as hh:mm:ss");
        }
        int hours = Integer.parseInt(parts.group(1) + parts.group(2));
        if (hours != (short) hours) {
            throw new DataException(
                    CANNOT_PARSE_DATETIME,
                    "The hours of " + Ascii.excerpt(text, from, to) + " do not fit an Int16. Use addHours to add more");
        }
        long seconds = 0;
        for (int group = 2; group <= 4; group++) {
            seconds = 60 * seconds + Long.parseLong(parts.group(group));
        }
        String fraction = Strings.padEnd(Strings.nullToEmpty(parts.group(5)), TIMESTAMP.scale(), '0');
        // ClickHouse takes the sign from the hours, so it is lost if they are zero.
        return Long.parseLong((hours < 0 ? "-" : "") + seconds + fraction);
    }

    /** Adds the zone's offset times the sign. In either direction, that is the offset at the given instant. */
    private static FunctionDefinition shifting(FunctionDefinition.Builder row, int sign) {
        return row.takes(TIME, TEXT).with(ANY_CASE, PROPAGATES_NULLS).by(arguments -> {
            ZonedType type = (ZonedType) arguments.type(0);
            if (type.declaredZone() != null) {
                throw arguments.illegalTypes();
            }
            ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
            TimeReader reader = moment.inWholeSeconds().reader();
            return moment.map(moment.type(), value -> {
                long seconds = reader.seconds(value);
                long offset = reader.clock().toLocalSeconds(seconds) - seconds;
                long ticks = Ticks.checkedSum(value, sign * offset, type.ticksPerSecond());
                return moment.isExtended()
                        ? Ticks.toDateTime64(type.scale(), ticks)
                        : Ticks.clamped(ticks, 0, Ticks.LAST_DATE_TIME);
            });
        });
    }
}
