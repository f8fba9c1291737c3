package dev.penstock.internal.sql.function.time;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.time.TimePattern.Syntax;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads times by the most common patterns, in which each number has its fixed place, many times faster than {@code java.time}. */
final class FixedWidthPattern {
    /** What {@link #read} gives for a text that needs the general parser, which may still accept it. */
    static final long UNREAD = Long.MIN_VALUE;

    private static final List<String> MYSQL_FIELDS = List.of("%Y", "%m", "%d", "%H", "%i", "%s");
    private static final List<String> JODA_FIELDS = List.of("yyyy", "MM", "dd", "HH", "mm", "ss");
    private static final Pattern MYSQL_TOKEN = Pattern.compile("%.?|.", Pattern.DOTALL);
    private static final Pattern JODA_TOKEN = Pattern.compile("([a-zA-Z])\\1*+|.", Pattern.DOTALL);
    private static final int YEAR_DIGITS = 4;

    /** Each character of a text, with 0 in the place of each digit. */
    private final byte[] shape;

    /** Where each field starts, from the year to the second, or -1. */
    private final int[] places;

    private FixedWidthPattern(byte[] shape, int[] places) {
        this.shape = shape;
        this.places = places;
    }

    /** Empty unless the pattern has only separators, a whole date, and perhaps parts of a time of day. */
    static Optional<FixedWidthPattern> of(Syntax syntax, Bytes pattern) {
        String text = new String(pattern.array(), ISO_8859_1);
        boolean isMysql = syntax == Syntax.MYSQL;
        List<String> fields = isMysql ? MYSQL_FIELDS : JODA_FIELDS;
        Matcher tokens = isMysql
                ? MYSQL_TOKEN.matcher(
                        text.replace("%F", "%Y-%m-%d").replace("%T", "%H:%i:%s").replace("%S", "%s"))
                : JODA_TOKEN.matcher(text);
        StringBuilder shape = new StringBuilder();
        int[] places = new int[fields.size()];
        Arrays.fill(places, -1);
        while (tokens.find()) {
            String token = tokens.group();
            int field = fields.indexOf(token);
            if (field >= 0 && places[field] < 0) {
                places[field] = shape.length();
                shape.append("0".repeat(field == 0 ? YEAR_DIGITS : 2));
            } else if ("-/.:_, ".contains(token) || (isMysql && "TZ".contains(token))) {
                shape.append(token);
            } else {
                return Optional.empty();
            }
        }
        return places[0] < 0 || places[1] < 0 || places[2] < 0
                ? Optional.empty()
                : Optional.of(new FixedWidthPattern(shape.toString().getBytes(ISO_8859_1), places));
    }

    /** The seconds since 1970 that the clock shows. It reads only the years that every type holds in every zone. */
    long read(byte[] text, int from, int to) {
        if (to - from != shape.length) {
            return UNREAD;
        }
        for (int i = 0; i < shape.length; i++) {
            if (shape[i] == '0' ? !Ascii.isDigit(text[from + i]) : text[from + i] != shape[i]) {
                return UNREAD;
            }
        }
        int year = 100 * pair(text, from, 0) + pair(text, from + 2, 0);
        int month = pair(text, from, 1);
        int day = pair(text, from, 2);
        int hour = pair(text, from, 3);
        int minute = pair(text, from, 4);
        int second = pair(text, from, 5);
        boolean isDate = year > 1970
                && year < 2106
                && month >= 1
                && month <= 12
                && day >= 1
                && day <= Month.of(month).length(Year.isLeap(year));
        return isDate && hour < 24 && minute < 60 && second < 60
                ? LocalDate.of(year, month, day).toEpochDay() * Ticks.DAY_SECONDS + (hour * 60L + minute) * 60 + second
                : UNREAD;
    }

    private int pair(byte[] text, int from, int field) {
        int at = from + places[field];
        return places[field] < 0 ? 0 : 10 * (text[at] - '0') + (text[at + 1] - '0');
    }
}
