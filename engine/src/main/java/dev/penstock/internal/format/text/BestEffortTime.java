package dev.penstock.internal.format.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.InstantSource;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Parses one date and time in any of the spellings that ClickHouse's {@code parseDateTimeBestEffort} accepts. The text
 * is read as a sequence of numbers and words. The length of a number and the character after it tell which part of the
 * time it is.
 */
final class BestEffortTime {
    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
    private static final List<String> WEEKDAYS = List.of("mon", "tue", "wed", "thu", "fri", "sat", "sun");
    private static final Map<String, Integer> ZONE_HOURS = Map.of("utc", 0, "gmt", 0, "msk", 3, "msd", 4);
    private static final int UNKNOWN = -1;

    private final byte[] bytes;
    private final int to;
    private final boolean monthFirst;
    private int at;

    private int year = UNKNOWN;
    private int month = UNKNOWN;
    private int day = UNKNOWN;
    private boolean hasZero;
    private boolean ambiguous;
    private boolean wholeDate;
    private boolean bareHour;
    private boolean garbled;
    private int hour;
    private int minute;
    private int second;
    private boolean timed;
    private String halfOfDay = "";
    private int fractionFrom;
    private int fractionTo;
    private boolean zoned;
    private int offsetSeconds;

    BestEffortTime(byte[] bytes, int from, int to, boolean monthFirst) {
        this.bytes = bytes;
        this.at = from;
        this.to = to;
        this.monthFirst = monthFirst;
    }

    /** Reads as far as the text looks like a time, and says whether that names a day that exists. */
    boolean read(InstantSource clock, LocalTimeConverter wallClock) {
        for (int before = -1; at < to && at > before; ) {
            before = at;
            if (year == UNKNOWN || !timed) {
                take(',');
            }
            boolean wanted = digitCount() > 0 && (year == UNKNOWN || !timed);
            if (at < to && !(wanted ? readNumber() : readOther())) {
                return false;
            }
        }
        if (year <= 0 && month <= 0 && day <= 0 && !timed) {
            return false;
        }
        hasZero = year == 0 || month == 0 || day == 0;
        wholeDate = year > 0 && month > 0 && day > 0;
        // In "5 Mar 24" and "Mar-24", ClickHouse takes the year for an hour or an offset.
        garbled =
                month == UNKNOWN ? day != UNKNOWN || year == UNKNOWN : year == UNKNOWN && !timed && (bareHour || zoned);
        month = Math.max(1, month);
        day = Math.max(1, day);
        if (year <= 0) {
            // As in a syslog line, the date is the latest such that has come.
            long now = wallClock.toLocalSeconds(clock.instant().getEpochSecond());
            LocalDate today = LocalDate.ofEpochDay(Math.floorDiv(now, GregorianDays.SECONDS));
            boolean ahead = month * 100 + day > today.getMonthValue() * 100 + today.getDayOfMonth();
            year = today.getYear() - (ahead ? 1 : 0);
        }
        if (halfOfDay.equals("pm") && hour < 12) {
            hour += 12;
        } else if (halfOfDay.equals("am") && hour == 12) {
            hour = 0;
        }
        return GregorianDays.exists(year, month, day);
    }

    int end() {
        return at;
    }

    int fractionFrom() {
        return fractionFrom;
    }

    int fractionTo() {
        return fractionTo;
    }

    /**
     * Whether the date and time exist. One that does not is read as a nearby time. A zero year, month or day counts as
     * omitted.
     */
    boolean isPossible() {
        return !hasZero && isTimeOfDay(hour, minute, second);
    }

    /** Whether there is no month, or a number was taken for something that the writer cannot have meant. */
    boolean isGarbled() {
        return garbled;
    }

    /** Whether the date's numbers make another date in another usual order. With dots, the day comes first everywhere. */
    boolean isAmbiguous() {
        return ambiguous;
    }

    /** Whether the text names a year, a month and a day, and no later time than the start of that day. */
    boolean isDate() {
        return wholeDate
                && (hour | minute | second | offsetSeconds) == 0
                && IntStream.range(fractionFrom, fractionTo).allMatch(digit -> bytes[digit] == '0');
    }

    long days() {
        return GregorianDays.of(year, month, day);
    }

    /** ISO 8601 also has leap seconds, and 24:00:00 for the end of a day. */
    static boolean isTimeOfDay(long hour, long minute, long second) {
        return hour < 24 ? minute < 60 && second <= 60 : hour == 24 && minute + second == 0;
    }

    long seconds(LocalTimeConverter wallClock) {
        long shown = days() * GregorianDays.SECONDS + hour * 3600L + minute * 60L + second;
        return zoned ? shown - offsetSeconds : wallClock.toEpochSeconds(shown);
    }

    private boolean readNumber() {
        int digits = digitCount();
        if (digits <= 2) {
            return readAfterSmallNumber(number(digits));
        }
        if (digits == 6 && (year != UNKNOWN || month != UNKNOWN)) {
            return readCompactTime();
        }
        if (year != UNKNOWN || !(digits == 4 || digits == 6 || digits == 8 || digits == 14)) {
            return false;
        }
        year = number(4);
        if (digits == 4) {
            return readAfterYear();
        }
        month = number(2);
        day = digits > 6 ? number(2) : day;
        return digits < 14 || readCompactTime();
    }

    private boolean readCompactTime() {
        boolean first = !timed;
        timed = true;
        hour = number(2);
        minute = number(2);
        second = number(2);
        return first;
    }

    private boolean readAfterYear() {
        if (at == to || month != UNKNOWN || bytes[at] < ' ' || ",;'\"".indexOf(bytes[at]) >= 0) {
            return true;
        }
        char separator = (char) bytes[at++];
        month = smallNumber();
        if (month != UNKNOWN && (day != UNKNOWN || !take(separator))) {
            return true;
        }
        if (month != UNKNOWN) {
            day = smallNumber();
        }
        return (month != UNKNOWN && day != UNKNOWN) || separator == ' ';
    }

    private boolean readAfterSmallNumber(int number) {
        if (take(':')) {
            boolean first = !timed;
            timed = true;
            hour = number;
            minute = smallNumber();
            second = take(':') ? smallNumber() : 0;
            return first && minute != UNKNOWN && second != UNKNOWN;
        }
        if (takeDateSeparator()) {
            return day == UNKNOWN && month == UNKNOWN && readAfterDayOrMonth(number);
        }
        if (day == UNKNOWN) {
            day = number;
        } else {
            hour = number;
            bareHour = true;
        }
        return true;
    }

    private boolean readAfterDayOrMonth(int first) {
        byte separator = bytes[at - 1];
        boolean named = digitCount() == 0;
        int next = named ? MONTHS.indexOf(word()) + 1 : smallNumber();
        boolean swapped = !named && (monthFirst ? first <= 12 : next > 12);
        month = swapped ? first : next;
        day = swapped ? next : first;
        ambiguous = !named && separator != '.' && first <= 12 && next <= 12 && first != next;
        boolean isRead = next >= (named ? 1 : 0);
        if (!isRead || !takeDateSeparator()) {
            return isRead;
        }
        int digits = digitCount();
        if (year != UNKNOWN || (digits != 2 && digits != 4)) {
            return false;
        }
        year = number(digits);
        if (digits == 2) {
            // 24-03-15 may also start with its year.
            ambiguous |= !named && !swapped && separator == '-';
            year += year >= 70 ? 1900 : 2000;
        }
        return true;
    }

    /** Reads nothing, and succeeds, at a character that belongs to no time. */
    private boolean readOther() {
        boolean lone = at + 1 == to || !Ascii.isLetter(bytes[at + 1]);
        if (take(' ') || (lone && take('T'))) {
            return true;
        }
        if (take('Z')) {
            zoned = true;
            return true;
        }
        if (take('.')) {
            fractionFrom = at;
            at += digitCount();
            fractionTo = at;
            return timed;
        }
        if (take('+') || take('-')) {
            boolean time = digitCount() == 6 && day != UNKNOWN;
            return time ? readCompactTime() : readOffset(bytes[at - 1] == '+' ? 1 : -1);
        }
        return !Ascii.isLetter(bytes[at]) || readWord();
    }

    private boolean readOffset(int sign) {
        int digits = digitCount();
        if (digits < 1 || digits > 4) {
            return false;
        }
        int hours = number(digits > 2 ? digits - 2 : digits);
        int minutes = 0;
        if (digits > 2 || take(':')) {
            minutes = smallNumber();
        }
        zoned = true;
        offsetSeconds = sign * (hours * 3600 + minutes * 60);
        return minutes != UNKNOWN;
    }

    private boolean readWord() {
        String word = word();
        Integer zoneHours = ZONE_HOURS.get(word);
        if (zoneHours != null) {
            zoned = true;
            offsetSeconds = zoneHours == 0 ? offsetSeconds : zoneHours * 3600;
        } else if (word.equals("am") || word.equals("pm")) {
            halfOfDay = word;
        } else if (MONTHS.contains(word)) {
            month = MONTHS.indexOf(word) + 1;
        } else {
            return WEEKDAYS.contains(word);
        }
        return true;
    }

    /** Reads a word, and gives its first three letters in lower case. */
    private String word() {
        int from = at;
        while (at < to && Ascii.isLetter(bytes[at])) {
            at++;
        }
        return new String(bytes, from, Math.min(3, at - from), US_ASCII).toLowerCase(Locale.ROOT);
    }

    private int digitCount() {
        return Ascii.digitsEnd(bytes, at, to) - at;
    }

    private int number(int digits) {
        at += digits;
        return (int) Ascii.number(bytes, at - digits, at);
    }

    private int smallNumber() {
        int digits = digitCount();
        return digits == 1 || digits == 2 ? number(digits) : UNKNOWN;
    }

    private boolean takeDateSeparator() {
        return take('/') || take('.') || take('-');
    }

    private boolean take(char character) {
        if (at == to || bytes[at] != character) {
            return false;
        }
        at++;
        return true;
    }
}
