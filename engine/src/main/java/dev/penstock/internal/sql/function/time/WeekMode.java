package dev.penstock.internal.sql.function.time;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.WeekFields;
import java.util.List;

/**
 * One of the ten ways to number weeks.
 *
 * @param crossesYears whether a week at the turn of the year has one number, rather than 53 and then 0
 */
record WeekMode(WeekFields fields, boolean crossesYears) {
    /** The days of a year that its first week must have, by mode. */
    private static final List<Integer> LEAST_DAYS = List.of(7, 4, 7, 4, 4, 7, 4, 7);

    static WeekMode of(int mode) {
        boolean holdsNewYear = (mode & 8) != 0;
        return new WeekMode(
                WeekFields.of(
                        startsOnMonday(mode) ? DayOfWeek.MONDAY : DayOfWeek.SUNDAY,
                        holdsNewYear ? 1 : LEAST_DAYS.get(mode & 7)),
                holdsNewYear || (mode & 2) != 0);
    }

    static boolean startsOnMonday(int mode) {
        return (mode & 1) != 0;
    }

    long week(LocalDate day) {
        return day.get(crossesYears ? fields.weekOfWeekBasedYear() : fields.weekOfYear());
    }

    long yearAndWeek(LocalDate day) {
        return Math.max(0, day.get(fields.weekBasedYear())) * 100L + day.get(fields.weekOfWeekBasedYear());
    }
}
