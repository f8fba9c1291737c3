package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_DATE;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.spi.ErrorCode;
import java.time.InstantSource;
import java.time.ZoneOffset;

/**
 * Reads a Date or a Date32 from {@code 2024-02-09}, {@code 2024/2/9} or {@code 20240209}. Input formats also take the
 * spellings of a DateTime, if the time is midnight or left out.
 */
final class DateParser implements ValueParser {
    private static final int TIME_LENGTH = " 00:00:00".length();
    private static final LocalTimeConverter UTC = LocalTimeConverter.of(ZoneOffset.UTC);

    private final Type type;
    private final ParseRules reading;
    private final DateTimeParser.Style style;
    private final long firstDay;
    private final long lastDay;

    DateParser(Type type, ParseRules reading) {
        this.type = type;
        this.reading = reading;
        style = reading.dateTimeStyle();
        firstDay = type.kind() == TypeKind.DATE ? 0 : GregorianDays.of(1900, 1, 1);
        lastDay = type.kind() == TypeKind.DATE ? 0xFFFF : GregorianDays.of(2299, 12, 31);
    }

    @Override
    public void parse(byte[] bytes, int from, int to, Column column) {
        if (to - from < 8 || Ascii.number(bytes, from, from + 4) < 0) {
            addUnusual(CANNOT_PARSE_DATE, bytes, from, to, column);
            return;
        }
        int separator = Ascii.isDigit(bytes[from + 4]) ? 0 : 1;
        int monthFrom = from + 4 + separator;
        int monthTo = Ascii.digitsEnd(bytes, monthFrom, monthFrom + 2);
        int dayFrom = monthTo + separator;
        int dayTo = Ascii.digitsEnd(bytes, dayFrom, Math.min(to, dayFrom + 2));
        if (monthTo == monthFrom
                || dayTo == dayFrom
                || (separator == 0 ? dayTo < from + 8 : Ascii.isDigit(bytes[monthTo]))) {
            addUnusual(CANNOT_PARSE_DATE, bytes, from, to, column);
            return;
        }
        if (dayTo < to && !(reading.cast() && isTime(bytes, dayTo, to))) {
            addUnusual(reading.trailingTextCode(), bytes, from, to, column);
            return;
        }
        int year = (int) Ascii.number(bytes, from, from + 4);
        int month = (int) Ascii.number(bytes, monthFrom, monthTo);
        int day = (int) Ascii.number(bytes, dayFrom, dayTo);
        if (year + month + day == 0) {
            ((LongColumn) column).add(0);
            return;
        }
        long days = GregorianDays.isPlausible(month, day) ? GregorianDays.of(year, month, day) : firstDay;
        if (!GregorianDays.exists(year, month, day) || days < firstDay || days > lastDay) {
            reading.requireLossAllowed(bytes, from, to, type);
        }
        ((LongColumn) column).add(Math.max(firstDay, Math.min(lastDay, days)));
    }

    /** The code is that of the error, if the text is no date in these spellings either. */
    private void addUnusual(ErrorCode code, byte[] bytes, int from, int to, Column column) {
        BestEffortTime time = new BestEffortTime(bytes, from, to, style == DateTimeParser.Style.BEST_EFFORT_US);
        if (reading.cast()
                || style == DateTimeParser.Style.BASIC
                || !time.read(InstantSource.system(), UTC)
                || time.end() < to
                || !time.isDate()) {
            throw cannotParse(code, bytes, from, to);
        }
        reading.requireUnambiguousDate(time, CANNOT_PARSE_DATE, bytes, from, to, type);
        if (time.days() < firstDay || time.days() > lastDay) {
            reading.requireLossAllowed(bytes, from, to, type);
        }
        ((LongColumn) column).add(Math.max(firstDay, Math.min(lastDay, time.days())));
    }

    /** Reads a count of days since 1970. */
    ValueParser fromDays() {
        ValueParser number = NumberParsers.integer(
                type.kind() == TypeKind.DATE ? IntegerType.UINT16 : IntegerType.INT32, type, reading);
        return (bytes, from, to, column) -> {
            number.parse(bytes, from, to, column);
            long days = ((LongColumn) column).getLong(column.size() - 1);
            if (days < firstDay || days > lastDay) {
                reading.requireLossAllowed(bytes, from, to, type);
                column.truncate(column.size() - 1);
                ((LongColumn) column).add(days < firstDay ? firstDay : lastDay);
            }
        };
    }

    /** Whether a time of day follows the date, perhaps with a fraction. */
    private static boolean isTime(byte[] bytes, int from, int to) {
        int end = from + TIME_LENGTH;
        return end <= to
                && (bytes[from] == ' ' || bytes[from] == 'T')
                && Ascii.number(bytes, from + 1, from + 3) >= 0
                && Ascii.number(bytes, from + 4, from + 6) >= 0
                && Ascii.number(bytes, from + 7, end) >= 0
                && (end == to || (bytes[end] == '.' && Ascii.digitsEnd(bytes, end + 1, to) == to));
    }

    private DataException cannotParse(ErrorCode code, byte[] bytes, int from, int to) {
        String advice = Ascii.find(bytes, from, to, ':', ':') < to
                ? ". Read a time of day into a DateTime"
                : ParseRules.serialNumberAdvice(bytes, from, to).orElse(". Write it as YYYY-MM-DD");
        return ParseRules.cannotParse(code, bytes, from, to, type, advice);
    }
}
