package dev.penstock.internal.sql.function.time;

import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.CANNOT_FORMAT_DATETIME;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_DATE;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.KernelInput;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts between dates, written as YYYY-MM-DD, and Modified Julian Days, which count from 1858-11-17. */
final class JulianDayFunctions {
    private static final long DAY_OF_1970 = 40_587;
    private static final int DATE_LENGTH = "YYYY-MM-DD".length();

    static final List<FunctionDefinition> ROWS = List.of(
            scalar("toModifiedJulianDay").takes(TEXT).kernel(INT32, input -> days(input, false)),
            scalar("toModifiedJulianDayOrNull").takes(TEXT).kernel(INT32.nullable(), input -> days(input, true)),
            scalar("fromModifiedJulianDay").takes(INTEGER).kernel(STRING, input -> dates(input, false)),
            scalar("fromModifiedJulianDayOrNull")
                    .takes(INTEGER)
                    .kernel(STRING.nullable(), input -> dates(input, true)));

    private JulianDayFunctions() {}

    private static Column days(KernelInput input, boolean orNull) {
        NullableColumn days = input.newNullableResult();
        for (int row = 0; row < input.rowCount(); row++) {
            String text = input.strings(0).get(row).toString();
            LocalDate date = parse(text);
            if (date == null && !orNull) {
                throw new DataException(
                        CANNOT_PARSE_DATE,
                        "Cannot parse " + Ascii.excerpt(text) + " as a date. Write it as YYYY-MM-DD");
            }
            days.append(date == null ? null : date.toEpochDay() + DAY_OF_1970);
        }
        return days;
    }

    private static @Nullable LocalDate parse(String text) {
        try {
            return text.length() == DATE_LENGTH ? LocalDate.parse(text) : null;
        } catch (DateTimeParseException e) {
            return null;
        }
    }

    private static Column dates(KernelInput input, boolean orNull) {
        NullableColumn dates = input.newNullableResult();
        for (int row = 0; row < input.rowCount(); row++) {
            long day = input.longs(0).getLong(row) - DAY_OF_1970;
            boolean fits = day >= Ticks.FIRST_DAY && day <= Ticks.LAST_DAY;
            if (!fits && !orNull) {
                throw new DataException(
                        CANNOT_FORMAT_DATETIME, "A Modified Julian Day must lie in the years 0 to 9999");
            }
            dates.append(fits ? Bytes.of(LocalDate.ofEpochDay(day).toString()) : null);
        }
        return dates;
    }
}
