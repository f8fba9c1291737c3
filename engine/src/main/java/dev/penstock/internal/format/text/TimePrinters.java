package dev.penstock.internal.format.text;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.ZonedType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneOffset;

/** Printers for dates and times. Years that need more than four digits are shown as the nearest that does not. */
final class TimePrinters {
    private TimePrinters() {}

    static void printDate(Column column, int row, BytesColumn output) {
        long days = ((LongColumn) column).getLong(row);
        printDay(clamp(days * GregorianDays.SECONDS), output);
    }

    /** Prints in the style that a value of {@code date_time_output_format} names. */
    static ValuePrinter dateTime(ZonedType type, String style) {
        if (style.equals("unix_timestamp")) {
            return (column, row, output) ->
                    output.writeAscii(BigDecimal.valueOf(((LongColumn) column).getLong(row), type.scale())
                            .toPlainString());
        }
        boolean iso = style.equals("iso");
        LocalTimeConverter clock = LocalTimeConverter.of(iso ? ZoneOffset.UTC : type.zone());
        long ticksPerSecond = type.ticksPerSecond();
        return (column, row, output) -> {
            long ticks = ((LongColumn) column).getLong(row);
            long seconds = Math.floorDiv(ticks, ticksPerSecond);
            long shown = clamp(seconds + (clock.toLocalSeconds(clamp(seconds)) - clamp(seconds)));
            long time = Math.floorMod(shown, GregorianDays.SECONDS);
            printDay(shown, output);
            printPart(iso ? 'T' : ' ', time / 3600, 2, output);
            printPart(':', time / 60 % 60, 2, output);
            printPart(':', time % 60, 2, output);
            if (type.scale() > 0) {
                printPart('.', Math.floorMod(ticks, ticksPerSecond), type.scale(), output);
            }
            if (iso) {
                output.write((byte) 'Z');
            }
        };
    }

    private static long clamp(long seconds) {
        return Math.max(GregorianDays.FIRST_SECOND, Math.min(GregorianDays.LAST_SECOND, seconds));
    }

    private static void printDay(long seconds, BytesColumn output) {
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(seconds, GregorianDays.SECONDS));
        NumberPrinters.print(date.getYear(), 4, output);
        printPart('-', date.getMonthValue(), 2, output);
        printPart('-', date.getDayOfMonth(), 2, output);
    }

    private static void printPart(char separator, long value, int width, BytesColumn output) {
        output.write((byte) separator);
        NumberPrinters.print(value, width, output);
    }
}
