package dev.penstock.internal.sql.function.time;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
import static java.time.temporal.IsoFields.QUARTER_OF_YEAR;
import static java.time.temporal.IsoFields.WEEK_BASED_YEAR;
import static java.time.temporal.IsoFields.WEEK_OF_WEEK_BASED_YEAR;

import com.google.common.base.Strings;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.NumberPrinters;
import java.time.DayOfWeek;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZonedDateTime;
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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Translates a pattern in MySQL's or Joda's syntax into the steps that print or read a time. Its text has a character for each byte. */
final class TimePattern {
    enum Syntax {
        MYSQL,
        JODA
    }

    private static final int LONGEST_NUMBER = 19;
    private static final Map<Long, String> DAYS_FROM_SUNDAY =
            LongStream.rangeClosed(1, 7).boxed().collect(Collectors.toMap(day -> day, day -> Long.toString(day % 7)));

    private final List<TimePatternPrinter.Step> steps = new ArrayList<>();
    private final List<Consumer<TimePatternScanner>> readers = new ArrayList<>();
    /** It holds only what is printed after the last of the steps. */
    private DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder();

    private final boolean forParsing;
    private final Optional<FixedWidthPattern> fixedWidth;
    private int scale;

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

    Optional<FixedWidthPattern> fixedWidth() {
        return fixedWidth;
    }

    /** The whole pattern, if it is for printing. */
    List<TimePatternPrinter.Step> steps() {
        return Stream.concat(
                        steps.stream(), Stream.of(new TimePatternPrinter.Step(printedSoFar(), (time, output) -> {})))
                .toList();
    }

    /** The whole pattern, if it is for parsing. */
    List<Consumer<TimePatternScanner>> readers() {
        return readers;
    }

    /** The scale of the DateTime64 that the pattern reads. */
    int scale() {
        return scale;
    }

    private void mysql(String pattern) {
        for (int i = 0; i < pattern.length(); i++) {
            if (pattern.charAt(i) != '%') {
                literal(pattern.charAt(i));
            } else if (++i < pattern.length()) {
                mysqlField(pattern.charAt(i));
            } else {
                throw new PenstockException(BAD_ARGUMENTS, "A pattern cannot end with %. Write %% for a percent sign");
            }
        }
    }

    private void mysqlField(char letter) {
        switch (letter) {
            case 'C' -> century(2, 2);
            case 'Y' -> padded(YEAR, 4);
            case 'y' -> shortYear(YEAR);
            case 'G' -> padded(WEEK_BASED_YEAR, 4);
            case 'g' -> shortYear(WEEK_BASED_YEAR);
            case 'Q' -> padded(onlyPrinted(QUARTER_OF_YEAR), 1);
            case 'm' -> padded(MONTH_OF_YEAR, 2);
            case 'c' -> number(MONTH_OF_YEAR, 2, 2);
            case 'b' -> name(MONTH_OF_YEAR, TextStyle.SHORT);
            case 'M' -> name(MONTH_OF_YEAR, TextStyle.FULL);
            case 'V' -> padded(WEEK_OF_WEEK_BASED_YEAR, 2);
            case 'j' -> padded(DAY_OF_YEAR, 3);
            case 'd' -> padded(DAY_OF_MONTH, 2);
            case 'e' -> {
                readers.add(text -> text.take(' '));
                number(DAY_OF_MONTH, 1, 2);
            }
            case 'u' -> padded(DAY_OF_WEEK, 1);
            case 'w' -> {
                builder.appendText(DAY_OF_WEEK, DAYS_FROM_SUNDAY);
                readers.add(text -> {
                    int day = text.number(1, 1);
                    text.set(DAY_OF_WEEK, day == 0 ? 7 : day);
                });
            }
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
                printFraction(6);
                readers.add(text -> text.set(NANO_OF_SECOND, text.fraction(6)));
            }
            case 'z' -> offset();
            case 'F' -> mysql("%Y-%m-%d");
            case 'D' -> mysql("%m/%d/%y");
            case 'T' -> mysql("%H:%i:%s");
            case 'R' -> mysql("%H:%i");
            case 'r' -> mysql("%h:%i %p");
            case 'n' -> literal('\n');
            case 't' -> literal('\t');
            case '%' -> literal('%');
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
                literal(letter);
                end++;
            } else if (letter == '\'') {
                quoted = !quoted;
            } else if (quoted || !Ascii.isLetter(letter)) {
                literal(letter);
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
        if (count > (letter == 'S' && forParsing ? 9 : LONGEST_NUMBER)) {
            throw PenstockException.unsupported("A field of " + count + " times " + letter + " in a pattern");
        }
        if (letter == 'y' || letter == 'x') {
            readers.add(text -> text.take('+'));
        }
        switch (letter) {
            case 'G' -> {
                builder.appendLiteral(count <= 3 ? "AD" : "Anno Domini");
                readers.add(text -> text.word(List.of("AD")));
            }
            case 'C' -> century(count, 1);
            case 'y', 'Y', 'x' -> {
                TemporalField field = letter == 'x' ? WEEK_BASED_YEAR : YEAR;
                if (count == 2 && (forParsing || field == YEAR)) {
                    shortYear(field);
                } else {
                    number(field, count, 4);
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
            case 'z' -> {
                builder.appendZoneId();
                readers.add(TimePatternScanner::readZone);
            }
            case 'Z' -> offset();
            default -> throw PenstockException.unsupported("The letter " + letter + " in a pattern, outside quotes,");
        }
    }

    /** Joda's syntax reads .12 by SSS as 12 milliseconds. Beyond nine digits it prints nothing more. */
    private void jodaFraction(int count) {
        int digits = Math.min(count, 9);
        scale = digits;
        printFraction(digits);
        readers.add(text -> text.set(NANO_OF_SECOND, text.number(1, digits) * (int) Ticks.perSecond(9 - digits)));
    }

    private void printFraction(int digits) {
        long each = Ticks.perSecond(9 - digits);
        printFromClock((time, output) -> NumberPrinters.print(time.get(NANO_OF_SECOND) / each, digits, output));
    }

    private void printFromClock(BiConsumer<LocalTime, BytesColumn> field) {
        addStep(printedSoFar(), field);
    }

    private void addStep(Function<ZonedDateTime, String> ofDay, BiConsumer<LocalTime, BytesColumn> ofClock) {
        steps.add(new TimePatternPrinter.Step(ofDay, ofClock));
        builder = new DateTimeFormatterBuilder();
    }

    private Function<ZonedDateTime, String> printedSoFar() {
        return builder.toFormatter(Locale.US)::format;
    }

    private TemporalField onlyPrinted(TemporalField field) {
        if (forParsing) {
            throw PenstockException.unsupported("Parsing the field " + field);
        }
        return field;
    }

    private void literal(char character) {
        builder.appendLiteral(character);
        readers.add(text -> text.expect(character));
    }

    private void offset() {
        builder.appendOffset("+HHMM", "+0000");
        readers.add(TimePatternScanner::readOffset);
    }

    /** {@code java.time} has no such field. */
    private void century(int printedDigits, int leastDigits) {
        Function<ZonedDateTime, String> before = printedSoFar();
        addStep(
                time -> before.apply(time)
                        + Strings.padStart(Integer.toString(time.getYear() / 100), printedDigits, '0'),
                (time, output) -> {});
        readers.add(text -> text.set(YEAR, 100 * text.number(leastDigits, 2)));
    }

    /** Two digits, for the years from 1970 to 2069. */
    private void shortYear(TemporalField field) {
        builder.appendValueReduced(field, 2, 2, 1970);
        readers.add(text -> text.set(field, 1970 + (text.number(2, 2) + 30) % 100));
    }

    /** Has exactly that many digits. */
    private void padded(TemporalField field, int digits) {
        print(field, digits);
        readers.add(text -> text.set(field, text.number(digits, digits)));
    }

    /** Is padded when printed, but need not be when parsed. */
    private void number(TemporalField field, int printedDigits, int mostDigits) {
        print(field, printedDigits);
        readers.add(text -> text.set(field, text.number(1, Math.max(printedDigits, mostDigits))));
    }

    private void print(TemporalField field, int digits) {
        if (field.isTimeBased()) {
            printFromClock((time, output) -> NumberPrinters.print(time.get(field), digits, output));
        } else {
            builder.appendValue(field, digits, LONGEST_NUMBER, SignStyle.NORMAL);
        }
    }

    private void name(TemporalField field, TextStyle style) {
        name(field, style, List.of(style));
    }

    private void nameOfAnyLength(TemporalField field, int count) {
        name(field, count <= 3 ? TextStyle.SHORT : TextStyle.FULL, List.of(TextStyle.FULL, TextStyle.SHORT));
    }

    private void name(TemporalField field, TextStyle printed, List<TextStyle> read) {
        if (field == AMPM_OF_DAY) {
            printFromClock((time, output) -> output.writeAscii(time.getHour() < 12 ? "AM" : "PM"));
            readers.add(text -> text.set(field, text.word(List.of("AM", "PM"))));
            return;
        }
        builder.appendText(field, printed);
        int count = (int) field.range().getMaximum();
        List<String> names = read.stream()
                .flatMap(style -> IntStream.rangeClosed(1, count)
                        .mapToObj(value -> field == MONTH_OF_YEAR
                                ? Month.of(value).getDisplayName(style, Locale.US)
                                : DayOfWeek.of(value).getDisplayName(style, Locale.US)))
                .toList();
        readers.add(text -> text.set(field, text.word(names) % count + 1));
    }
}
