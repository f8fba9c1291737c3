package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.ParameterType.TIME;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;

import com.google.common.base.Stopwatch;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.cast.NumberMonotonicity;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.spi.TimeZones;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** {@code now} and its relatives, and the functions for Unix timestamps and time zones. */
final class EpochFunctions {
    static final ParameterType TIME64 = new ParameterType("DateTime64", DateTime64Type.class::isInstance);

    private static final ParameterType UNZONED = new ParameterType(
            "DateTime without a zone", type -> type instanceof ZonedType zoned && zoned.declaredZone() == null);

    static final List<FunctionDefinition> ROWS = Stream.of(
                    Stream.of(
                            scalar("now", "current_timestamp", "localtimestamp")
                                    .with(ANY_CASE)
                                    .optional(TEXT)
                                    .by(arguments -> now(arguments, new DateTimeType(ZonedTerm.zoneAt(arguments, 0)))),
                            scalar("nowInBlock")
                                    .with(ANY_CASE)
                                    .optional(TEXT)
                                    .by(arguments ->
                                            nowInBlock(arguments, new DateTimeType(ZonedTerm.zoneAt(arguments, 0)))),
                            scalar("nowInBlock64")
                                    .with(ANY_CASE)
                                    .optional(INTEGER, TEXT)
                                    .by(arguments -> nowInBlock(arguments, dateTime64(arguments, 0))),
                            scalar("now64")
                                    .with(ANY_CASE)
                                    .optional(INTEGER, TEXT)
                                    .by(arguments -> now(arguments, dateTime64(arguments, 0))),
                            scalar("UTCTimestamp", "UTC_timestamp")
                                    .with(ANY_CASE)
                                    .by(arguments -> now(arguments, new DateTimeType(ZonedType.zoneNamed("UTC")))),
                            scalar("today", "curdate", "current_date")
                                    .with(ANY_CASE)
                                    .by(arguments -> daysAgo(arguments, 0)),
                            scalar("yesterday").by(arguments -> daysAgo(arguments, 1)),
                            scalar("toUnixTimestamp")
                                    .takes(ANY)
                                    .optional(TEXT)
                                    .by(EpochFunctions::unixTimestamp)
                                    .monotonic(TimeMonotonicity.unixTime(0)),
                            scalar("fromUnixTimestamp", "FROM_UNIXTIME")
                                    .with(ANY_CASE)
                                    .takes(INTEGER)
                                    .by(arguments -> Casts.to(DateTimeType.DATE_TIME, arguments.get(0)))
                                    .monotonic(NumberMonotonicity::ofCast),
                            scalar("serverTimezone", "serverTimeZone")
                                    .by(arguments ->
                                            Constant.of(TimeZones.server().getId())),
                            scalar("timezone", "timeZone")
                                    .by(arguments ->
                                            Constant.of(TimeZones.current().getId())),
                            scalar("timezoneOf", "timeZoneOf")
                                    .takes(TIME)
                                    .with(
                                            FunctionDefinition.Option.SEES_NULLS,
                                            FunctionDefinition.Option.FOLDS_TO_CONSTANT)
                                    .by(arguments -> Constant.of(
                                            ((ZonedType) arguments.type(0).bare())
                                                    .zone()
                                                    .getId())),
                            scalar("timezoneOffset", "timeZoneOffset")
                                    .takes(TIME)
                                    .optional(TEXT)
                                    .by(arguments -> KernelTerms.map(
                                            INT32, arguments.get(0), offset(ZonedTerm.of(arguments, 0, 1)))),
                            scalar("toTimezone", "toTimeZone")
                                    .takes(TIME, TEXT)
                                    .by(EpochFunctions::inZone)
                                    .monotonic(NumberMonotonicity::ofCast),
                            scalar("fromUTCTimestamp", "from_utc_timestamp")
                                    .with(ANY_CASE)
                                    .takes(UNZONED, TEXT)
                                    .by(arguments -> shifted(arguments, 1)),
                            scalar("toUTCTimestamp", "to_utc_timestamp")
                                    .with(ANY_CASE)
                                    .takes(UNZONED, TEXT)
                                    .by(arguments -> shifted(arguments, -1))),
                    ticks("Second", 0),
                    ticks("Milli", 3),
                    ticks("Micro", 6),
                    ticks("Nano", 9))
            .flatMap(rows -> rows)
            .toList();

    private EpochFunctions() {}

    /** The type that an optional scale, and an optional zone after it, name. */
    static DateTime64Type dateTime64(Arguments arguments, int scaleIndex) {
        long scale = scaleIndex < arguments.count() ? arguments.constantLong(scaleIndex) : 3;
        return new DateTime64Type((int) Math.max(-1, Math.min(scale, 10)), ZonedTerm.zoneAt(arguments, scaleIndex + 1));
    }

    private static Term now(Arguments arguments, Type type) {
        return new Constant(type, ticksAt(arguments.environment().now(), type));
    }

    /** The random operand keeps the call from being folded to a constant. */
    private static Term nowInBlock(Arguments arguments, Type type) {
        Instant start = arguments.environment().now();
        Stopwatch sinceStart = Stopwatch.createStarted();
        ColumnKernel kernel = input -> {
            long ticks = ticksAt(start.plus(sinceStart.elapsed()), type);
            return LongColumn.of(input.rowCount(), row -> ticks);
        };
        return Terms.kernel(type, kernel, arguments.call("rand"));
    }

    private static long ticksAt(Instant instant, Type type) {
        int scale = ((ZonedType) type).scale();
        return instant.getEpochSecond() * Ticks.perSecond(scale) + instant.getNano() / Ticks.perSecond(9 - scale);
    }

    private static Term daysAgo(Arguments arguments, int days) {
        LocalDate today = LocalDate.ofInstant(arguments.environment().now(), TimeZones.current());
        return new Constant(SimpleType.DATE, today.toEpochDay() - days);
    }

    private static Stream<FunctionDefinition> ticks(String suffix, int scale) {
        return Stream.of(
                scalar("toUnixTimestamp64" + suffix)
                        .takes(TIME64)
                        .with(PROPAGATES_NULLS)
                        .by(arguments -> KernelTerms.map(
                                INT64, arguments.get(0), truncated(ZonedTerm.of(arguments.get(0)), scale)))
                        .monotonic(TimeMonotonicity.unixTime(scale)),
                scalar("fromUnixTimestamp64" + suffix)
                        .takes(INTEGER)
                        .optional(TEXT)
                        .with(PROPAGATES_NULLS)
                        .by(arguments -> KernelTerms.map(
                                new DateTime64Type(scale, ZonedTerm.zoneAt(arguments, 1)),
                                arguments.get(0),
                                ticks -> Ticks.toDateTime64(scale, ticks)))
                        .monotonic(TimeMonotonicity::fromTicks));
    }

    /** Unix time has its digits cut off, where other functions round down. */
    private static LongUnaryOperator truncated(ZonedTerm moment, int scale) {
        TimeReader reader = moment.reader();
        int extraDigits = moment.scale() - scale;
        return extraDigits > 0 ? ticks -> ticks / Ticks.perSecond(extraDigits) : ticks -> reader.ticks(ticks, scale);
    }

    private static Term unixTimestamp(Arguments arguments) {
        Term value = arguments.get(0);
        // ClickHouse reads a FixedString as a number.
        if (value.type().kind() == TypeKind.STRING) {
            value = Casts.to(new DateTimeType(ZonedTerm.zoneAt(arguments, 1)), value);
        }
        if (value.type().kind() == TypeKind.DATE_TIME64) {
            return KernelTerms.map(
                    UINT32, value, truncated(ZonedTerm.of(value), 0).andThen(seconds -> {
                        if (seconds != Ticks.toDateTime(seconds)) {
                            throw new DataException(
                                    DECIMAL_OVERFLOW,
                                    "toUnixTimestamp takes times from 1970 to 2106. Use toUnixTimestamp64Second");
                        }
                        return seconds;
                    }));
        }
        if (!value.type().isDate()) {
            return Casts.to(UINT32, value);
        }
        // ClickHouse takes the midnight of UTC, whatever the zone is.
        TimeReader reader = new ZonedTerm(value, TimeZones.UTC).reader();
        return KernelTerms.map(UINT32, value, day -> UINT32.wrap(reader.seconds(day)));
    }

    private static Term inZone(Arguments arguments) {
        ZonedTerm moment = ZonedTerm.of(arguments, 0, 1);
        return Terms.retypedKeepingConstant(
                moment.term(), moment.isExtended() ? moment.dateTime64(moment.scale()) : moment.dateTime());
    }

    private static LongUnaryOperator offset(ZonedTerm moment) {
        TimeReader reader = moment.reader();
        return value -> reader.clock().toLocalSeconds(reader.seconds(value)) - reader.seconds(value);
    }

    private static Term shifted(Arguments arguments, int direction) {
        LongUnaryOperator offset = offset(ZonedTerm.of(arguments, 0, 1));
        ZonedTerm moment = ZonedTerm.of(arguments.get(0));
        if (!moment.isExtended()) {
            return moment.map(
                    moment.type(),
                    seconds ->
                            Ticks.clamped(seconds + direction * offset.applyAsLong(seconds), 0, Ticks.LAST_DATE_TIME));
        }
        TimeAddition addition = TimeAddition.of(moment, IntervalType.SECOND);
        return moment.map(
                addition.type(),
                ticks -> addition.function().applyAsLong(ticks, direction * offset.applyAsLong(ticks)));
    }
}
