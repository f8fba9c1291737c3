package dev.penstock.internal.sql.function.time;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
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
import static java.time.temporal.IsoFields.QUARTER_OF_YEAR;
import static java.time.temporal.IsoFields.WEEK_BASED_YEAR;
import static java.time.temporal.IsoFields.WEEK_OF_WEEK_BASED_YEAR;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.NumberPrinters;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.TemporalField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Translates a pattern in MySQL's or Joda's syntax for {@code java.time}. Its text has a character for each byte. */
final class TimePattern {
    enum Syntax {
        MYSQL,
        JODA
    }

    private static final int LONGEST_NUMBER = 19;
    private static final Map<Long, String> DAYS_FROM_SUNDAY =
            LongStream.rangeClosed(1, 7).boxed().collect(Collectors.toMap(day -> day, day -> Long.toString(day % 7)));

    private final List<PatternPrinter.Step> steps = new ArrayList<>();

    /** For printing, it holds only what follows the last of the steps. */
    private DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder();

    private final boolean forParsing;
    private final Optional<FixedWidthPattern> fixedWidth;
    private int scale;
    private long nanosecondsEach = 1;

    TimePattern(Syntax syntax, Bytes pattern, boolean forParsing) {
        this.forParsing = forParsing;
        fixedWidth = FixedWidthPattern.of(syntax, pattern);
        String text = new String(pattern.array(), ISO_8859_1);
        if (syntax == Syntax.MYSQL) {
            scale = 6;
            mysql(text);
        } else {
            joda(text);
        }
    }

    DateTimeFormatter formatter() {
        return builder.toFormatter(Locale.US);
    }

    Optional<FixedWidthPattern> fixedWidth() {
        return fixedWidth;
    }

    /** The whole pattern, if it is for printing. */
    List<PatternPrinter.Step> steps() {
        return Stream.concat(steps.stream(), Stream.of(new PatternPrinter.Step(formatter(), (time, output) -> {})))
                .toList();
    }

    /** The scale of the DateTime64 that the pattern reads. */
    int scale() {
        return scale;
    }

    /** What one counts for in the fraction that was read. Joda's syntax reads .12 by SSS as 12 milliseconds. */
    long nanosecondsEach() {
        return nanosecondsEach;
    }

    private void mysql(String pattern) {
        for (int i = 0; i < pattern.length(); i++) {
            if (pattern.charAt(i) != '%') {
                builder.appendLiteral(pattern.charAt(i));
            } else if (++i < pattern.length()) {
                mysqlField(pattern.charAt(i));
            } else {
                throw new PenstockException(BAD_ARGUMENTS, "A pattern cannot end with %. Write %% for a percent sign");
            }
        }
    }

    private void mysqlField(char letter) {
        switch (letter) {
            case 'Y' -> padded(YEAR, 4);
            case 'y' -> builder.appendValueReduced(YEAR, 2, 2, 1970);
            case 'C' -> padded(CenturyField.CENTURY, 2);
            case 'G' -> padded(WEEK_BASED_YEAR, 4);
            case 'g' -> builder.appendValueReduced(WEEK_BASED_YEAR, 2, 2, 1970);
            case 'Q' -> padded(onlyPrinted(QUARTER_OF_YEAR), 1);
            case 'm' -> padded(MONTH_OF_YEAR, 2);
            case 'c' -> number(MONTH_OF_YEAR, 2, 2);
            case 'b' -> name(MONTH_OF_YEAR, TextStyle.SHORT);
            case 'M' -> name(MONTH_OF_YEAR, TextStyle.FULL);
            case 'V' -> padded(WEEK_OF_WEEK_BASED_YEAR, 2);
            case 'j' -> padded(DAY_OF_YEAR, 3);
            case 'd' -> padded(DAY_OF_MONTH, 2);
            case 'e' -> {
                if (forParsing) {
                    builder.optionalStart().appendLiteral(' ').optionalEnd();
                }
                number(DAY_OF_MONTH, 1, 2);
            }
            case 'u' -> padded(DAY_OF_WEEK, 1);
            case 'w' -> builder.appendText(DAY_OF_WEEK, DAYS_FROM_SUNDAY);
            case 'a' -> name(DAY_OF_WEEK, TextStyle.SHORT);
            case 'W' -> name(DAY_OF_WEEK, TextStyle.FULL);
            case 'H' -> padded(HOUR_OF_DAY, 2);
            case 'k' -> number(HOUR_OF_DAY, 2, 2);
            case 'h', 'I' -> padded(CLOCK_HOUR_OF_AMPM, 2);
            case 'l' -> number(CLOCK_HOUR_OF_AMPM, 2, 2);
            case 'p' -> name(AMPM_OF_DAY, TextStyle.SHORT);
            case 'i' -> padded(MINUTE_OF_HOUR, 2);
            case 's', 'S' -> padded(SECOND_OF_MINUTE, 2);
            case 'f' -> {
                if (forParsing) {
                    builder.appendFraction(NANO_OF_SECOND, 1, 6, false);
                } else {
                    printFraction(6);
                }
            }
            case 'z' -> builder.appendOffset("+HHMM", "+0000");
            case 'F' -> mysql("%Y-%m-%d");
            case 'D' -> mysql("%m/%d/%y");
            case 'T' -> mysql("%H:%i:%s");
            case 'R' -> mysql("%H:%i");
            case 'r' -> mysql("%h:%i %p");
            case 'n' -> builder.appendLiteral('\n');
            case 't' -> builder.appendLiteral('\t');
            case '%' -> builder.appendLiteral('%');
            case 'U', 'v', 'x', 'X' -> throw PenstockException.unsupported("%" + letter + " in a pattern");
            default -> throw new PenstockException(BAD_ARGUMENTS, "A pattern has no field %" + letter);
        }
    }

    private void joda(String pattern) {
        boolean quoted = false;
        for (int i = 0, end; i < pattern.length(); i = end) {
            char letter = pattern.charAt(i);
            end = i + 1;
            if (pattern.startsWith("''", i)) {
                builder.appendLiteral(letter);
                end++;
            } else if (letter == '\'') {
                quoted = !quoted;
            } else if (quoted || !Ascii.isLetter(letter)) {
                builder.appendLiteral(letter);
            } else {
                while (end < pattern.length() && pattern.charAt(end) == letter) {
                    end++;
                }
                jodaField(letter, end - i);
            }
        }
        if (quoted) {
            throw new PenstockException(BAD_ARGUMENTS, "A quote in a pattern is not closed. Write '' for a quote");
        }
    }

    private void jodaField(char letter, int count) {
        if (count > (letter == 'S' ? 9 : LONGEST_NUMBER)) {
            throw PenstockException.unsupported("A field of " + count + " times " + letter + " in a pattern");
        }
        switch (letter) {
            case 'G' -> name(ERA, count <= 3 || forParsing ? TextStyle.SHORT : TextStyle.FULL);
            case 'C' -> number(CenturyField.CENTURY, count, 2);
            case 'y' -> year(YEAR, count, true);
            case 'Y' -> year(YEAR, count, false);
            case 'x' -> {
                if (forParsing) {
                    year(WEEK_BASED_YEAR, count, true);
                } else {
                    padded(WEEK_BASED_YEAR, count);
                }
            }
            case 'M' -> {
                if (count <= 2) {
                    number(MONTH_OF_YEAR, count, 2);
                } else {
                    nameOfAnyLength(MONTH_OF_YEAR, count);
                }
            }
            case 'w' -> number(WEEK_OF_WEEK_BASED_YEAR, count, 2);
            case 'D' -> number(DAY_OF_YEAR, count, 3);
            case 'd' -> number(DAY_OF_MONTH, count, 2);
            case 'e' -> number(DAY_OF_WEEK, count, 1);
            case 'E' -> nameOfAnyLength(DAY_OF_WEEK, count);
            case 'a' -> name(AMPM_OF_DAY, TextStyle.SHORT);
            case 'H' -> number(HOUR_OF_DAY, count, 2);
            case 'k' -> number(CLOCK_HOUR_OF_DAY, count, 2);
            case 'K' -> number(HOUR_OF_AMPM, count, 2);
            case 'h' -> number(CLOCK_HOUR_OF_AMPM, count, 2);
            case 'm' -> number(MINUTE_OF_HOUR, count, 2);
            case 's' -> number(SECOND_OF_MINUTE, count, 2);
            case 'S' -> jodaFraction(count);
            case 'z' -> builder.appendZoneId();
            case 'Z' -> builder.appendOffset("+HHMM", "+0000");
            default -> throw PenstockException.unsupported("The letter " + letter + " in a pattern, outside quotes,");
        }
    }

    private void year(TemporalField field, int count, boolean mayHavePlus) {
        if (forParsing && mayHavePlus) {
            builder.optionalStart().appendLiteral('+').optionalEnd();
        }
        if (count == 2) {
            builder.appendValueReduced(field, 2, 2, 1970);
        } else {
            number(field, count, 4);
        }
    }

    private void jodaFraction(int digits) {
        if (forParsing) {
            scale = digits;
            nanosecondsEach = Ticks.perSecond(9 - digits);
            number(NANO_OF_SECOND, digits, digits);
        } else {
            printFraction(digits);
        }
    }

    private void printFraction(int digits) {
        long each = Ticks.perSecond(9 - digits);
        printFromClock((time, output) -> NumberPrinters.print(time.get(NANO_OF_SECOND) / each, digits, output));
    }

    private void printFromClock(BiConsumer<LocalTime, BytesColumn> field) {
        steps.add(new PatternPrinter.Step(formatter(), field));
        builder = new DateTimeFormatterBuilder();
    }

    private TemporalField onlyPrinted(TemporalField field) {
        if (forParsing) {
            throw PenstockException.unsupported("Parsing the field " + field);
        }
        return field;
    }

    /** Has exactly that many digits. */
    private void padded(TemporalField field, int digits) {
        if (!forParsing && field.isTimeBased()) {
            printFromClock((time, output) -> NumberPrinters.print(time.get(field), digits, output));
        } else {
            builder.appendValue(field, digits, forParsing ? digits : LONGEST_NUMBER, SignStyle.NORMAL);
        }
    }

    /** Is padded when printed, but need not be when parsed. */
    private void number(TemporalField field, int printedDigits, int mostDigits) {
        if (forParsing) {
            builder.appendValue(field, 1, Math.max(printedDigits, mostDigits), SignStyle.NOT_NEGATIVE);
        } else {
            padded(field, printedDigits);
        }
    }

    private void name(TemporalField field, TextStyle style) {
        if (!forParsing && field == AMPM_OF_DAY) {
            printFromClock((time, output) -> output.writeAscii(time.getHour() < 12 ? "AM" : "PM"));
        } else {
            builder.parseCaseInsensitive().appendText(field, style).parseCaseSensitive();
        }
    }

    private void nameOfAnyLength(TemporalField field, int count) {
        builder.parseLenient();
        name(field, count <= 3 ? TextStyle.SHORT : TextStyle.FULL);
        builder.parseStrict();
    }
}
