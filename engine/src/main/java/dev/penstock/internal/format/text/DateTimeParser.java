package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.penstock.spi.ErrorCode.DECIMAL_OVERFLOW;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.math.LongMath;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.spi.ErrorCode;
import java.time.InstantSource;
import java.util.stream.IntStream;

/** Reads a DateTime or a DateTime64. The ISO spellings are read directly, and the rest by {@link BestEffortTime}. */
final class DateTimeParser implements ValueParser {
    /** The values of {@code date_time_input_format}. */
    enum Style {
        BASIC,
        BEST_EFFORT,
        BEST_EFFORT_US
    }

    private static final int DATE_LENGTH = "0000-00-00".length();
    private static final int FULL_LENGTH = "0000-00-00 00:00:00".length();
    private static final int SECONDS_DIGITS = 38;
    private static final long LAST_DATE_TIME = 0xFFFFFFFFL;

    /** The year 2300. ClickHouse takes a larger number in a DateTime64 for ticks rather than seconds. */
    private static final long FIRST_TICK_COUNT = 10_413_792_000L;

    // Words that a text is combined with by exclusive or, which leaves digits as their values and separators as zeros.
    private static final long YEAR_AND_MONTH = pattern("0000-00-");
    private static final long TIME_OF_DAY = pattern("00:00:00");
    private static final long YEAR_AND_MONTH_SEPARATORS = 0xFF0000FF00000000L;
    private static final long TIME_OF_DAY_SEPARATORS = 0x0000FF0000FF0000L;

    private final Type type;
    private final Style style;
    private final ParseRules reading;
    private final InstantSource clock;
    private final LocalTimeConverter wallClock;
    private final int scale;
    private final long ticksPerSecond;
    private final long mostTicks;
    private final long firstSecond;
    private final long lastSecond;

    DateTimeParser(Type type, Style style, ParseRules reading, InstantSource clock) {
        this.type = type;
        this.style = style;
        this.reading = reading;
        this.clock = clock;
        ZonedType zoned = (ZonedType) type;
        wallClock = LocalTimeConverter.of(zoned.zone());
        scale = zoned.scale();
        ticksPerSecond = zoned.ticksPerSecond();
        mostTicks = zoned.maximumTicks();
        firstSecond = type.kind() == TypeKind.DATE_TIME ? 0 : GregorianDays.FIRST_SECOND - GregorianDays.SECONDS;
        lastSecond =
                type.kind() == TypeKind.DATE_TIME ? LAST_DATE_TIME : GregorianDays.LAST_SECOND + GregorianDays.SECONDS;
    }

    @Override
    public void parse(byte[] bytes, int from, int to, Column column) {
        if (to - from < FULL_LENGTH || !addIso(bytes, from, to, (LongColumn) column)) {
            ((LongColumn) column).add(unusual(bytes, from, to));
        }
    }

    /** Reads a count of ticks since 1970, which for a DateTime are seconds. */
    ValueParser fromTicks() {
        ValueParser number = NumberParsers.integer(IntegerType.INT64, type, reading);
        return (bytes, from, to, column) -> {
            number.parse(bytes, from, to, column);
            long seconds = Math.floorDiv(((LongColumn) column).getLong(column.size() - 1), ticksPerSecond);
            if (seconds < firstSecond || seconds > lastSecond || Math.abs(seconds) > mostTicks / ticksPerSecond) {
                column.truncate(column.size() - 1);
                ((LongColumn) column).add(ticks(seconds, 0, bytes, from, to));
            }
        };
    }

    /** As {@link #fromTicks}, but a number with a point counts seconds, as Python's and JavaScript's clocks give them. */
    ValueParser fromTicksOrSeconds() {
        ValueParser whole = fromTicks();
        ValueParser decimal = NumberParsers.decimal(new DecimalType(SECONDS_DIGITS, scale), reading);
        return (bytes, from, to, column) -> {
            if (Ascii.find(bytes, from, to, '.', '.') == to) {
                whole.parse(bytes, from, to, column);
                return;
            }
            Bits128Column number = new Bits128Column();
            decimal.parse(bytes, from, to, number);
            long ticks = number.low(0);
            if (number.high(0) != ticks >> (Long.SIZE - 1)) {
                throw ValueParsers.lossyValueError(type, Ascii.excerpt(bytes, from, to));
            }
            ((LongColumn) column)
                    .add(ticks(
                            Math.floorDiv(ticks, ticksPerSecond),
                            Math.floorMod(ticks, ticksPerSecond),
                            bytes,
                            from,
                            to));
        };
    }

    /** Adds a time that exists and is spelled {@code YYYY-MM-DD hh:mm:ss}, perhaps with a fraction and an offset. */
    private boolean addIso(byte[] bytes, int from, int to, LongColumn column) {
        long date = LittleEndianWords.get(bytes, from) ^ YEAR_AND_MONTH;
        long days = (LittleEndianWords.get(bytes, from + 8) ^ TIME_OF_DAY) & 0xFFFF;
        long time = LittleEndianWords.get(bytes, from + DATE_LENGTH + 1) ^ TIME_OF_DAY;
        long separators = (date & YEAR_AND_MONTH_SEPARATORS) | (time & TIME_OF_DAY_SEPARATORS);
        byte middle = bytes[from + DATE_LENGTH];
        if ((separators
                                | Ascii.markBytesAboveNine(date)
                                | Ascii.markBytesAboveNine(days)
                                | Ascii.markBytesAboveNine(time))
                        != 0
                || (middle != ' ' && middle != 'T')) {
            return false;
        }
        int year = pair(date, 0) * 100 + pair(date, 2);
        int month = pair(date, 5);
        int day = pair(days, 0);
        if (!GregorianDays.exists(year, month, day) || pair(time, 0) > 23 || pair(time, 3) > 59 || pair(time, 6) > 59) {
            return false;
        }
        long shown = GregorianDays.of(year, month, day) * GregorianDays.SECONDS
                + pair(time, 0) * 3600L
                + pair(time, 3) * 60L
                + pair(time, 6);
        if (to - from > FULL_LENGTH) {
            return style != Style.BASIC && addWithSuffix(shown, bytes, from, to, column);
        }
        column.add(ticks(wallClock.toEpochSeconds(shown), 0, bytes, from, to));
        return true;
    }

    private boolean addWithSuffix(long shown, byte[] bytes, int from, int to, LongColumn column) {
        int point = from + FULL_LENGTH;
        int zone = bytes[point] == '.' ? Ascii.digitsEnd(bytes, point + 1, to) : point;
        long seconds;
        if (zone == to) {
            seconds = wallClock.toEpochSeconds(shown);
        } else if (zone + 1 == to && bytes[zone] == 'Z') {
            seconds = shown;
        } else if (zone + 6 == to && (bytes[zone] == '+' || bytes[zone] == '-') && bytes[zone + 3] == ':') {
            long hours = Ascii.number(bytes, zone + 1, zone + 3);
            long minutes = Ascii.number(bytes, zone + 4, to);
            if (hours < 0 || minutes < 0) {
                return false;
            }
            seconds = shown + (bytes[zone] == '+' ? -60 : 60) * (hours * 60 + minutes);
        } else {
            return false;
        }
        column.add(ticks(seconds, fraction(bytes, point + 1, zone), bytes, from, to));
        return true;
    }

    private long unusual(byte[] bytes, int from, int to) {
        if (isZeroDate(bytes, from, to)) {
            return 0;
        }
        if (style == Style.BASIC) {
            boolean date = to - from >= DATE_LENGTH
                    && Ascii.digitsEnd(bytes, from, to) == from + 4
                    && !Ascii.isDigit(bytes[from + 7]);
            return date ? basicDate(bytes, from, to) : basicNumber(bytes, from, to);
        }
        int digitsEnd = Ascii.digitsEnd(bytes, from, to);
        int digits = digitsEnd - from;
        if (digits == 9 || digits == 10) {
            return ticks(
                    Ascii.number(bytes, from, digitsEnd), lastFraction(bytes, from, digitsEnd, to), bytes, from, to);
        }
        if (digitsEnd == to && (digits == 13 || digits == 16 || digits == 19)) {
            return ticks(Ascii.number(bytes, from, from + 10), fraction(bytes, from + 10, to), bytes, from, to);
        }
        BestEffortTime time = new BestEffortTime(bytes, from, to, style == Style.BEST_EFFORT_US);
        if (!time.read(clock, wallClock)) {
            throw cannotParse(CANNOT_PARSE_DATETIME, bytes, from, to);
        }
        if (time.end() < to) {
            throw cannotParse(reading.trailingTextCode(), bytes, from, to);
        }
        if (time.isGarbled() && !reading.lossy()) {
            throw cannotParse(CANNOT_PARSE_DATETIME, bytes, from, to);
        }
        reading.requireUnambiguousDate(time, CANNOT_PARSE_DATETIME, bytes, from, to, type);
        if (!time.isPossible()) {
            reading.requireLossAllowed(bytes, from, to, type);
        }
        return ticks(time.seconds(wallClock), fraction(bytes, time.fractionFrom(), time.fractionTo()), bytes, from, to);
    }

    private static boolean isZeroDate(byte[] bytes, int from, int to) {
        if (to - from < DATE_LENGTH || LittleEndianWords.get(bytes, from) != YEAR_AND_MONTH) {
            return false;
        }
        return IntStream.range(from + 8, to).allMatch(at -> "0 T:.Z+-".indexOf(bytes[at]) >= 0);
    }

    /** Any one character may stand between the parts. */
    private long basicDate(byte[] bytes, int from, int to) {
        boolean timed = to - from > DATE_LENGTH;
        if (timed && to - from < FULL_LENGTH) {
            throw cannotParse(CANNOT_PARSE_DATETIME, bytes, from, to);
        }
        int year = (int) Ascii.number(bytes, from, from + 4);
        int month = (int) Ascii.number(bytes, from + 5, from + 7);
        int day = (int) Ascii.number(bytes, from + 8, from + 10);
        long hour = timed ? Ascii.number(bytes, from + 11, from + 13) : 0;
        long minute = timed ? Ascii.number(bytes, from + 14, from + 16) : 0;
        long second = timed ? Ascii.number(bytes, from + 17, from + 19) : 0;
        if ((month | day) < 0 || (hour | minute | second) < 0) {
            throw cannotParse(CANNOT_PARSE_DATETIME, bytes, from, to);
        }
        long fraction = timed ? lastFraction(bytes, from, from + FULL_LENGTH, to) : 0;
        if (!GregorianDays.exists(year, month, day) || !BestEffortTime.isTimeOfDay(hour, minute, second)) {
            reading.requireLossAllowed(bytes, from, to, type);
        }
        long days = GregorianDays.isPlausible(month, day) ? GregorianDays.of(year, month, day) : 0;
        long shown = days * GregorianDays.SECONDS + hour * 3600 + minute * 60 + second;
        return ticks(wallClock.toEpochSeconds(shown), fraction, bytes, from, to);
    }

    private long basicNumber(byte[] bytes, int from, int to) {
        boolean precise = type.kind() == TypeKind.DATE_TIME64;
        int first = precise && from < to && bytes[from] == '-' ? from + 1 : from;
        int end = Ascii.digitsEnd(bytes, first, to);
        int significant = first;
        while (significant < end && bytes[significant] == '0') {
            significant++;
        }
        long number = Ascii.number(bytes, significant, end);
        if (end - first < (precise ? 1 : 5) || end - significant > 19 || number < 0) {
            throw cannotParse(CANNOT_PARSE_DATETIME, bytes, from, to);
        }
        long ticks = precise && end == to && number >= FIRST_TICK_COUNT
                ? ticks(number / ticksPerSecond, number % ticksPerSecond, bytes, from, to)
                : ticks(number, lastFraction(bytes, from, end, to), bytes, from, to);
        return first > from ? -ticks : ticks;
    }

    /** The ticks in what follows the seconds, which for a DateTime64 may be a fraction and otherwise is nothing. */
    private long lastFraction(byte[] bytes, int from, int point, int to) {
        if (point < to
                && (type.kind() == TypeKind.DATE_TIME
                        || bytes[point] != '.'
                        || Ascii.digitsEnd(bytes, point + 1, to) < to)) {
            throw cannotParse(reading.trailingTextCode(), bytes, from, to);
        }
        return fraction(bytes, point + 1, to);
    }

    /** The ticks that the digits after a point stand for. Those beyond the scale are cut off. */
    private long fraction(byte[] bytes, int from, int to) {
        long ticks = 0;
        for (int at = from; at < from + scale; at++) {
            ticks = ticks * 10 + (at < to ? bytes[at] - '0' : 0);
        }
        return ticks;
    }

    private long ticks(long seconds, long fraction, byte[] bytes, int from, int to) {
        if (seconds < firstSecond || seconds > lastSecond) {
            reading.requireLossAllowed(bytes, from, to, type);
            return ticks(seconds < firstSecond ? firstSecond : lastSecond, fraction, bytes, from, to);
        }
        long ticks = LongMath.saturatedAdd(LongMath.saturatedMultiply(seconds, ticksPerSecond), fraction);
        if (ticks >= mostTicks || ticks <= -mostTicks + ticksPerSecond) {
            throw ParseRules.cannotParse(
                    DECIMAL_OVERFLOW, bytes, from, to, type, ": it is too far from 1970 for that scale");
        }
        return ticks;
    }

    private DataException cannotParse(ErrorCode code, byte[] bytes, int from, int to) {
        String advice = style == Style.BASIC
                ? ". Set date_time_input_format = 'best_effort' to read more spellings"
                : ". Write a date and a time that exist, such as 2024-02-29 12:34:56";
        return ParseRules.cannotParse(
                code,
                bytes,
                from,
                to,
                type,
                ParseRules.serialNumberAdvice(bytes, from, to).orElse(advice));
    }

    private static long pattern(String text) {
        return LittleEndianWords.get(text.getBytes(US_ASCII), 0);
    }

    /** The number in two neighbouring bytes of a word. */
    private static int pair(long digits, int index) {
        int both = (int) (digits >>> (Byte.SIZE * index));
        return (both & 0xFF) * 10 + ((both >>> Byte.SIZE) & 0xFF);
    }
}
