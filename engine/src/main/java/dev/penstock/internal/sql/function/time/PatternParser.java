package dev.penstock.internal.sql.function.time;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_DATETIME;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.temporal.ChronoField.AMPM_OF_DAY;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_DAY;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.ERA;
import static java.time.temporal.ChronoField.HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;
import static java.time.temporal.IsoFields.WEEK_BASED_YEAR;
import static java.time.temporal.IsoFields.WEEK_OF_WEEK_BASED_YEAR;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.LocalTimeConverter;
import dev.penstock.internal.format.text.ValueParser;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a time by a pattern. What the pattern lacks is taken from the start of 2000, or of 1970 if it has no part of a date. */
final class PatternParser implements ValueParser {
    private static final List<TemporalField> DAY_FIELDS =
            List.of(MONTH_OF_YEAR, DAY_OF_MONTH, DAY_OF_YEAR, DAY_OF_WEEK, WEEK_OF_WEEK_BASED_YEAR);

    private final DateTimeFormatter formatter;
    private final @Nullable FixedWidthPattern fixedWidth;
    private final long nanosecondsEach;
    private final Type type;
    private final long ticksPerSecond;
    private final LocalTimeConverter clock;

    PatternParser(TimePattern pattern, Type type) {
        formatter = pattern.formatter();
        fixedWidth = pattern.fixedWidth().orElse(null);
        nanosecondsEach = pattern.nanosecondsEach();
        this.type = type;
        ticksPerSecond = ((ZonedType) type).ticksPerSecond();
        clock = LocalTimeConverter.of(((ZonedType) type).zone());
    }

    @Override
    public void parse(byte[] bytes, int from, int to, Column column) {
        long shown = fixedWidth == null ? FixedWidthPattern.UNREAD : fixedWidth.read(bytes, from, to);
        if (shown != FixedWidthPattern.UNREAD) {
            ((LongColumn) column).add(clock.toEpochSeconds(shown) * ticksPerSecond);
            return;
        }
        ParsePosition position = new ParsePosition(0);
        String problem;
        try {
            TemporalAccessor fields =
                    formatter.parseUnresolved(new String(bytes, from, to - from, ISO_8859_1), position);
            if (fields != null && position.getIndex() == to - from) {
                column.append(ticks(fields));
                return;
            }
            problem = "It leaves the pattern at byte " + (Math.max(position.getIndex(), position.getErrorIndex()) + 1);
        } catch (DateTimeException | ArithmeticException e) {
            problem = "The type has no such date or time";
        }
        throw new DataException(
                CANNOT_PARSE_DATETIME,
                "Cannot parse " + Ascii.excerpt(bytes, from, to) + " as " + type + ". " + problem);
    }

    private long ticks(TemporalAccessor fields) {
        LocalDate day = day(fields);
        long shown = day.atTime(hour(fields), field(fields, MINUTE_OF_HOUR, 0), field(fields, SECOND_OF_MINUTE, 0))
                .toEpochSecond(ZoneOffset.UTC);
        ZoneId zone = fields.query(TemporalQueries.zone());
        long seconds = (zone == null ? clock : LocalTimeConverter.of(zone)).toEpochSeconds(shown);
        boolean fits = type.kind() == TypeKind.DATE_TIME
                ? day.getYear() >= 1970 && seconds >= 0 && seconds <= Ticks.LAST_DATE_TIME
                : day.getYear() >= 1900 && day.getYear() <= 2299;
        if (!fits) {
            throw new DateTimeException("Out of range");
        }
        long fraction = field(fields, NANO_OF_SECOND, 0) * nanosecondsEach / (1_000_000_000 / ticksPerSecond);
        return Math.addExact(Math.multiplyExact(seconds, ticksPerSecond), fraction);
    }

    private static LocalDate day(TemporalAccessor fields) {
        if (field(fields, ERA, 1) == 0) {
            throw new DateTimeException("Before the year 1");
        }
        int year = year(fields);
        if (fields.isSupported(WEEK_OF_WEEK_BASED_YEAR)
                || (fields.isSupported(WEEK_BASED_YEAR) && !fields.isSupported(MONTH_OF_YEAR))) {
            return LocalDate.of(year, 1, 4)
                    .plusWeeks(field(fields, WEEK_OF_WEEK_BASED_YEAR, 1) - 1L)
                    .with(DAY_OF_WEEK, field(fields, DAY_OF_WEEK, 1));
        }
        return fields.isSupported(DAY_OF_YEAR)
                ? LocalDate.ofYearDay(year, field(fields, DAY_OF_YEAR, 1))
                : LocalDate.of(year, field(fields, MONTH_OF_YEAR, 1), field(fields, DAY_OF_MONTH, 1));
    }

    private static int year(TemporalAccessor fields) {
        if (fields.isSupported(CenturyField.CENTURY)) {
            if (fields.isSupported(YEAR)) {
                throw new DateTimeException("Both a century and a year");
            }
            return CenturyField.YEARS * field(fields, CenturyField.CENTURY, 0);
        }
        int unnamed = DAY_FIELDS.stream().anyMatch(fields::isSupported) ? 2000 : 1970;
        boolean countsWeeks = fields.isSupported(WEEK_OF_WEEK_BASED_YEAR) || !fields.isSupported(YEAR);
        return field(fields, countsWeeks && fields.isSupported(WEEK_BASED_YEAR) ? WEEK_BASED_YEAR : YEAR, unnamed);
    }

    private static int hour(TemporalAccessor fields) {
        int ofHalfDay = field(fields, CLOCK_HOUR_OF_AMPM, field(fields, HOUR_OF_AMPM, 0)) % 12;
        int ofDay = field(fields, CLOCK_HOUR_OF_DAY, ofHalfDay + 12 * field(fields, AMPM_OF_DAY, 0)) % 24;
        return field(fields, HOUR_OF_DAY, ofDay);
    }

    private static int field(TemporalAccessor fields, TemporalField field, int fallback) {
        return fields.isSupported(field) ? field.range().checkValidIntValue(fields.getLong(field), field) : fallback;
    }
}
