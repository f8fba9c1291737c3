package dev.penstock.internal.sql.function.monotonic;

import static dev.penstock.internal.base.type.IntervalType.DAY;
import static dev.penstock.internal.base.type.IntervalType.HOUR;
import static dev.penstock.internal.base.type.IntervalType.MINUTE;
import static dev.penstock.internal.base.type.IntervalType.MONTH;
import static dev.penstock.internal.base.type.IntervalType.QUARTER;
import static dev.penstock.internal.base.type.IntervalType.SECOND;
import static dev.penstock.internal.base.type.IntervalType.WEEK;
import static dev.penstock.internal.base.type.IntervalType.YEAR;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.sql.function.cast.NumberValues;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.RowExpression.Apply;
import dev.penstock.internal.sql.plan.RowExpression.Value;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The functions whose results can be bounded, by their canonical names. Each gives NULL for NULL, and only then. */
public final class MonotonicFunctions {
    private static final Map<String, Monotonicity> ROWS = new HashMap<>();

    static {
        add(periodStart(YEAR, 1), "toStartOfYear");
        add(periodStart(QUARTER, 1), "toStartOfQuarter");
        add(periodStart(MONTH, 1), "toStartOfMonth");
        add(periodStart(WEEK, 1), "toMonday", "toStartOfWeek");
        add(periodStart(DAY, 1), "toStartOfDay");
        add(periodStart(HOUR, 1), "toStartOfHour");
        add(periodStart(MINUTE, 30), "timeSlot");
        add(periodStart(MINUTE, 15), "toStartOfFifteenMinutes");
        add(periodStart(MINUTE, 10), "toStartOfTenMinutes");
        add(periodStart(MINUTE, 5), "toStartOfFiveMinutes");
        add(periodStart(MINUTE, 1), "toStartOfMinute");
        add(periodStart(SECOND, 1), "toStartOfSecond", "toStartOfMillisecond", "toStartOfMicrosecond");
        add(TimeSpan.by(MonotonicFunctions::startOfInterval), "toStartOfInterval");
        add(TimeSpan.by(MonotonicFunctions::truncated), "dateTrunc");
        add(TimeSpan.by((span, call) -> span.daysAround(0, 6)), "toLastDayOfWeek");
        add(TimeSpan.by((span, call) -> span.daysAround(0, 30)), "toLastDayOfMonth");
        add(local(LocalDateTime::getYear), "toYear", "YEAR");
        add(local(MonotonicFunctions::yearAndMonth), "toYYYYMM");
        add(local(time -> yearAndMonth(time) * 100 + time.getDayOfMonth()), "toYYYYMMDD");
        add(unixTime(0), "toUnixTimestamp", "toUnixTimestamp64Second");
        add(unixTime(3), "toUnixTimestamp64Milli");
        add(unixTime(6), "toUnixTimestamp64Micro");
        add(unixTime(9), "toUnixTimestamp64Nano");
        add(
                MonotonicFunctions::fromTicks,
                "fromUnixTimestamp64Milli",
                "fromUnixTimestamp64Micro",
                "fromUnixTimestamp64Nano");
        add(
                MonotonicFunctions::converted,
                "CAST",
                "toDate",
                "DATE",
                "toDate32",
                "toDateTime",
                "toDateTime64",
                "toTimezone");
        add(MonotonicFunctions::converted, "fromUnixTimestamp", "toFloat64");
        Stream.of(IntegerType.values()).forEach(type -> add(MonotonicFunctions::converted, "to" + type));
        add(arithmetic(BigInteger::add), "plus");
        add(arithmetic(BigInteger::subtract), "minus");
        add(arithmetic(BigInteger::multiply), "multiply");
        add(arithmetic(BigInteger::divide), "intDiv");
    }

    private MonotonicFunctions() {}

    /** A call's one argument that varies, and how a range of that argument gives a range of the call. */
    public record Step(RowExpression argument, UnaryOperator<ValueRange> bounds) {}

    public static Optional<Step> of(RowExpression expression) {
        if (!(expression instanceof Apply call) || !ROWS.containsKey(call.function())) {
            return Optional.empty();
        }
        Monotonicity row = ROWS.get(call.function());
        List<RowExpression> varying = call.arguments().stream()
                .filter(argument -> !(argument instanceof Value constant && constant.value() != null))
                .toList();
        if (varying.size() != 1 || varying.get(0).type().isText()) {
            return Optional.empty();
        }
        Type source = varying.get(0).type();
        return Optional.of(new Step(
                varying.get(0),
                range -> range.least() == null
                        ? range
                        : row.bound(call, source, range.least(), requireNonNull(range.greatest()))
                                .withNulls(range.mayHaveNulls())));
    }

    private static void add(Monotonicity monotonicity, String... names) {
        Stream.of(names).forEach(name -> ROWS.put(name, monotonicity));
    }

    private static Monotonicity periodStart(IntervalType unit, long count) {
        return TimeSpan.by((span, call) -> span.periodStarts(unit, count));
    }

    /** With an origin, the function fails for earlier times, and counts in another way. */
    private static ValueRange startOfInterval(TimeSpan span, Apply call) {
        return call.arguments().get(1) instanceof Value interval
                        && interval.type() instanceof IntervalType unit
                        && interval.value() instanceof Long count
                        && call.arguments().stream()
                                .skip(2)
                                .allMatch(argument -> argument.type().isText())
                ? span.periodStarts(unit, count)
                : ValueRange.UNKNOWN;
    }

    private static ValueRange truncated(TimeSpan span, Apply call) {
        String word = String.valueOf(((Value) call.arguments().get(0)).value());
        return Stream.of(IntervalType.values())
                .filter(unit -> unit.name().equalsIgnoreCase(word))
                .findFirst()
                .map(unit -> span.periodStarts(unit, 1))
                .orElse(ValueRange.UNKNOWN);
    }

    private static Monotonicity local(ToLongFunction<LocalDateTime> number) {
        return TimeSpan.by((span, call) -> span.numbers(number));
    }

    private static long yearAndMonth(LocalDateTime time) {
        return time.getYear() * 100L + time.getMonthValue();
    }

    private static Monotonicity unixTime(int scale) {
        return TimeSpan.by((span, call) -> span.source().isDateTime() ? span.instants(scale) : ValueRange.UNKNOWN);
    }

    private static ValueRange fromTicks(Apply call, Type source, Object least, Object greatest) {
        return (Long) least >= 0 && (Long) greatest >= 0 && (Long) greatest <= ((ZonedType) call.type()).maximumTicks()
                ? ValueRange.between(least, greatest)
                : ValueRange.UNKNOWN;
    }

    private static ValueRange converted(Apply call, Type source, Object least, Object greatest) {
        Type target = call.type();
        if (target == FloatType.FLOAT64 && source.isInteger()) {
            return ValueRange.between(
                    Math.nextDown(NumberValues.toDouble(source, least)),
                    Math.nextUp(NumberValues.toDouble(source, greatest)));
        }
        if (target instanceof IntegerType integer
                && (source.isInteger() || source.isDateTime() || source instanceof EnumType)) {
            return integers(
                    integer,
                    NumberValues.exact(source, least).toBigInteger(),
                    NumberValues.exact(source, greatest).toBigInteger());
        }
        return TimeSpan.by((span, unused) -> {
                    if (target.isDateTime() && !source.isDate()) {
                        return span.instants(Types.scale(target));
                    }
                    return (target.isDate() || target.isDateTime()) && !source.isInteger()
                            ? span.daysAround(0, 0)
                            : ValueRange.UNKNOWN;
                })
                .bound(call, source, least, greatest);
    }

    /** An integer and, after it, a positive constant. Operands that the result's type cannot hold may wrap around. */
    private static Monotonicity arithmetic(BinaryOperator<BigInteger> operation) {
        return (call, source, least, greatest) -> {
            if (!(call.type() instanceof IntegerType result
                    && source.isInteger()
                    && call.arguments().get(1) instanceof Value right
                    && right.type().isInteger()
                    && right.value() instanceof Long constant
                    && constant > 0)) {
                return ValueRange.UNKNOWN;
            }
            BigInteger low = NumberValues.unscaled(source, least);
            BigInteger high = NumberValues.unscaled(source, greatest);
            BigInteger operand = BigInteger.valueOf(constant);
            return Stream.of(low, high, operand).allMatch(result::holds)
                    ? integers(result, operation.apply(low, operand), operation.apply(high, operand))
                    : ValueRange.UNKNOWN;
        };
    }

    private static ValueRange integers(IntegerType type, BigInteger least, BigInteger greatest) {
        return type.holds(least) && type.holds(greatest)
                ? ValueRange.between(least.longValue(), greatest.longValue())
                : ValueRange.UNKNOWN;
    }
}
