package dev.penstock.internal.format.text;

import java.time.LocalDate;
import java.util.stream.IntStream;

/** Converts Gregorian dates to days since 1970 by table look-up, without allocating {@code java.time} objects. */
final class GregorianDays {
    static final int SECONDS = 86_400;
    private static final int LAST_YEAR = 9999;
    private static final int[] BEFORE_MONTH = {0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    private static final int[] BEFORE_YEAR = IntStream.rangeClosed(0, LAST_YEAR + 1)
            .map(year -> (int) LocalDate.of(year, 1, 1).toEpochDay())
            .toArray();

    /** The seconds since 1970 that a year of four digits can name. */
    static final long FIRST_SECOND = (long) BEFORE_YEAR[0] * SECONDS;

    static final long LAST_SECOND = (long) BEFORE_YEAR[LAST_YEAR + 1] * SECONDS - 1;

    private GregorianDays() {}

    /** Whether the calendar has the date. The year must have four digits at most. */
    static boolean exists(int year, int month, int day) {
        return isPlausible(month, day) && (day <= 28 || before(year, month) + day <= before(year, month + 1));
    }

    static boolean isPlausible(int month, int day) {
        return month >= 1 && month <= 12 && day >= 1 && day <= 31;
    }

    /** The days since 1970 of a plausible date. Days past the end of the month run on into the next. */
    static long of(int year, int month, int day) {
        return before(year, month) + day - 1L;
    }

    private static int before(int year, int month) {
        int leapDay = month > 2 ? BEFORE_YEAR[year + 1] - BEFORE_YEAR[year] - 365 : 0;
        return BEFORE_YEAR[year] + BEFORE_MONTH[month] + leapDay;
    }
}
