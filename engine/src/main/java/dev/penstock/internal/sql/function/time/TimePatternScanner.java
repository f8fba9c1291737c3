package dev.penstock.internal.sql.function.time;

import static java.time.temporal.ChronoField.AMPM_OF_DAY;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_DAY;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;
import static java.time.temporal.IsoFields.WEEK_BASED_YEAR;
import static java.time.temporal.IsoFields.WEEK_OF_WEEK_BASED_YEAR;

import dev.penstock.internal.format.text.Ascii;
import java.text.ParsePosition;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One text that is being read by a pattern, and the fields that it has given so far. As in ClickHouse, a later field replaces
 * an earlier one, which {@code java.time} would refuse. A text that leaves the pattern raises {@link DateTimeParseException}.
 */
final class TimePatternScanner {
    private static final DateTimeFormatter ZONE =
            new DateTimeFormatterBuilder().appendZoneId().toFormatter(Locale.US);
    /** The abbreviations that are zones in the time zone database, and that Java leaves out. */
    private static final List<String> FIXED_ZONES = List.of("EST", "MST", "HST");

    private final String text;
    private final Map<TemporalField, Integer> fields = new HashMap<>();
    private int position;
    /** The last field that says how the day is counted: in its month, in its year or in its week. */
    private @Nullable TemporalField dayField;

    private TemporalField hourField = HOUR_OF_DAY;
    private @Nullable ZoneId zone;

    TimePatternScanner(String text) {
        this.text = text;
    }

    boolean take(char character) {
        boolean isNext = position < text.length() && text.charAt(position) == character;
        position += isNext ? 1 : 0;
        return isNext;
    }

    void expect(char character) {
        if (!take(character)) {
            throw mismatch();
        }
    }

    void expectEnd() {
        if (position < text.length()) {
            throw mismatch();
        }
    }

    int number(int leastDigits, int mostDigits) {
        int start = position;
        int value = 0;
        while (position < text.length() && position - start < mostDigits && Ascii.isDigit(text.charAt(position))) {
            value = Math.addExact(Math.multiplyExact(value, 10), text.charAt(position++) - '0');
        }
        if (position - start < leastDigits) {
            throw mismatch();
        }
        return value;
    }

    /** The digits after a point, as nanoseconds. */
    int fraction(int mostDigits) {
        int start = position;
        int digits = number(1, mostDigits);
        return digits * (int) Ticks.perSecond(9 - (position - start));
    }

    /** Takes the first of the words that stands here, in any case, and gives its index. */
    int word(List<String> words) {
        for (int i = 0; i < words.size(); i++) {
            if (text.regionMatches(true, position, words.get(i), 0, words.get(i).length())) {
                position += words.get(i).length();
                return i;
            }
        }
        throw mismatch();
    }

    /** Such as {@code -0800}. */
    void readOffset() {
        int sign = word(List.of("+", "-")) == 0 ? 1 : -1;
        zone = ZoneOffset.ofHoursMinutes(sign * number(2, 2), sign * number(2, 2));
    }

    void readZone() {
        ParsePosition end = new ParsePosition(position);
        TemporalAccessor name = ZONE.parseUnresolved(text, end);
        if (name == null) {
            zone = ZoneId.of(FIXED_ZONES.get(word(FIXED_ZONES)), ZoneId.SHORT_IDS);
        } else {
            zone = name.query(TemporalQueries.zone());
            position = end.getIndex();
        }
    }

    void set(TemporalField field, int value) {
        field.range().checkValidValue(value, field);
        fields.put(field == WEEK_BASED_YEAR ? YEAR : field, value);
        if (field == MONTH_OF_YEAR || field == DAY_OF_MONTH) {
            dayField = DAY_OF_MONTH;
        } else if (field == DAY_OF_YEAR) {
            dayField = DAY_OF_YEAR;
        } else if (field == WEEK_BASED_YEAR
                || field == WEEK_OF_WEEK_BASED_YEAR
                || (field == DAY_OF_WEEK && dayField == null)) {
            // ClickHouse also lets a weekday replace a whole date, with that day of the year's first week.
            dayField = DAY_OF_WEEK;
        } else if (field == HOUR_OF_DAY
                || field == CLOCK_HOUR_OF_DAY
                || field == HOUR_OF_AMPM
                || field == CLOCK_HOUR_OF_AMPM) {
            hourField = field;
        }
    }

    Optional<ZoneId> zone() {
        return Optional.ofNullable(zone);
    }

    LocalDateTime time() {
        int hour = hourField == HOUR_OF_DAY || hourField == CLOCK_HOUR_OF_DAY
                ? get(hourField, 0) % 24
                : get(hourField, 0) % 12 + 12 * get(AMPM_OF_DAY, 0);
        return day().atTime(hour, get(MINUTE_OF_HOUR, 0), get(SECOND_OF_MINUTE, 0), get(NANO_OF_SECOND, 0));
    }

    /** A day without a year lies in 2000, which has a February 29. A time without a day lies on the first of 1970. */
    private LocalDate day() {
        int year = get(YEAR, dayField == null ? 1970 : 2000);
        if (dayField == DAY_OF_WEEK) {
            return LocalDate.of(year, 1, 4)
                    .plusWeeks(get(WEEK_OF_WEEK_BASED_YEAR, 1) - 1L)
                    .with(DAY_OF_WEEK, get(DAY_OF_WEEK, 1));
        }
        return dayField == DAY_OF_YEAR
                ? LocalDate.ofYearDay(year, get(DAY_OF_YEAR, 1))
                : LocalDate.of(year, get(MONTH_OF_YEAR, 1), get(DAY_OF_MONTH, 1));
    }

    private int get(TemporalField field, int fallback) {
        return fields.getOrDefault(field, fallback);
    }

    private DateTimeParseException mismatch() {
        return new DateTimeParseException("The text leaves the pattern", text, position);
    }
}
