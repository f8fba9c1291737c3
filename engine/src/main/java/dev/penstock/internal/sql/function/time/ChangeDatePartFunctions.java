package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.DATE_OR_TIME;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import com.google.common.math.LongMath;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.LocalTimeConverter;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.KernelTerms;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ValueRange;
import java.util.List;

/**
 * {@code changeYear} and its like, which replace one field of a date or a time. A day that its month lacks runs on into the
 * next month. A year beyond the type's range gives the nearer end of the range, and any other impossible field gives its start.
 */
final class ChangeDatePartFunctions {
    static final List<FunctionDefinition> ROWS = List.of(
            row("changeYear", YEAR),
            row("changeMonth", MONTH_OF_YEAR),
            row("changeDay", DAY_OF_MONTH),
            row("changeHour", HOUR_OF_DAY),
            row("changeMinute", MINUTE_OF_HOUR),
            row("changeSecond", SECOND_OF_MINUTE));

    private ChangeDatePartFunctions() {}

    private static FunctionDefinition row(String name, ChronoField field) {
        return scalar(name).takes(DATE_OR_TIME, INTEGER).with(PROPAGATES_NULLS).by(arguments -> {
            ZonedTerm moment = ZonedTerm.of(arguments.get(0));
            Type type = !moment.type().isDate() || field.isDateBased()
                    ? moment.type()
                    : moment.isExtended() ? moment.dateTime64(3) : moment.dateTime();
            TimeReader reader = moment.reader();
            ValueRange range = range(type, reader.clock());
            boolean isUnsigned = arguments.type(1) == UINT64;
            return KernelTerms.combine(type, moment.term(), arguments.get(1), (value, given) -> {
                long wanted = isUnsigned && given < 0 ? Long.MAX_VALUE : given;
                if (field == YEAR ? wanted < 0 || wanted > 9999 : !field.range().isValidValue(wanted)) {
                    return field == YEAR && wanted > 0 ? range.getMaximum() : range.getMinimum();
                }
                long shown = changed(reader.localSeconds(value), field, wanted);
                long ticks = type instanceof ZonedType zoned
                        ? LongMath.saturatedAdd(
                                LongMath.saturatedMultiply(
                                        reader.clock().toEpochSeconds(shown), zoned.ticksPerSecond()),
                                reader.nanoseconds(value) / Ticks.perSecond(9 - zoned.scale()))
                        : Math.floorDiv(shown, Ticks.DAY_SECONDS);
                return Ticks.clamped(ticks, range.getMinimum(), range.getMaximum());
            });
        });
    }

    /** Takes and gives what calendars and clocks show, in seconds since 1970. */
    private static long changed(long shown, ChronoField field, long wanted) {
        LocalDateTime time = LocalDateTime.ofEpochSecond(shown, 0, ZoneOffset.UTC);
        LocalDateTime changed = field == DAY_OF_MONTH
                ? time.plusDays(wanted - time.getDayOfMonth())
                : time.withDayOfMonth(1).with(field, wanted).plusDays(time.getDayOfMonth() - 1L);
        return changed.toEpochSecond(ZoneOffset.UTC);
    }

    private static ValueRange range(Type type, LocalTimeConverter clock) {
        if (type instanceof DateTime64Type time) {
            // DuckDB takes the two ends of 64 bits for infinities.
            long limit = time.scale() > 6 ? (Long.MAX_VALUE - 1) / Ticks.perSecond(9 - time.scale()) : Long.MAX_VALUE;
            long first =
                    LongMath.saturatedMultiply(clock.toEpochSeconds(TimeReader.FIRST_SECOND), time.ticksPerSecond());
            long end =
                    LongMath.saturatedMultiply(clock.toEpochSeconds(TimeReader.LAST_SECOND) + 1, time.ticksPerSecond());
            return ValueRange.of(Math.max(-limit, first), Math.min(limit, end - 1));
        }
        return type == SimpleType.DATE32
                ? ValueRange.of(
                        LocalDate.of(1900, 1, 1).toEpochDay(),
                        LocalDate.of(2299, 12, 31).toEpochDay())
                : ValueRange.of(0, type.isDate() ? Ticks.LAST_DATE : Ticks.LAST_DATE_TIME);
    }
}
