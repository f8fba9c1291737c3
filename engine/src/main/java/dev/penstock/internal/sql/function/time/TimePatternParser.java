package dev.penstock.internal.sql.function.time;

import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_DATETIME;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.LocalTimeConverter;
import dev.penstock.internal.format.text.ValueParser;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a time by a pattern. */
final class TimePatternParser implements ValueParser {
    private final List<Consumer<TimePatternScanner>> readers;
    private final @Nullable FixedWidthPattern fixedWidth;
    private final Type type;
    private final long ticksPerSecond;
    private final LocalTimeConverter clock;

    TimePatternParser(TimePattern pattern, Type type) {
        readers = pattern.readers();
        fixedWidth = pattern.fixedWidth().orElse(null);
        this.type = type;
        ticksPerSecond = ((ZonedType) type).ticksPerSecond();
        clock = LocalTimeConverter.of(((ZonedType) type).zone());
    }

    @Override
    public void parse(byte[] bytes, int from, int to, Column column) {
        long shown = fixedWidth == null ? FixedWidthPattern.UNREAD : fixedWidth.read(bytes, from, to);
        if (shown != FixedWidthPattern.UNREAD) {
            ((LongColumn) column).add(clock.toEpochSeconds(shown) * ticksPerSecond);
            return;
        }
        TimePatternScanner text = new TimePatternScanner(new String(bytes, from, to - from, ISO_8859_1));
        String problem;
        try {
            readers.forEach(reader -> reader.accept(text));
            text.expectEnd();
            column.append(ticks(text));
            return;
        } catch (DateTimeParseException e) {
            problem = "It leaves the pattern at byte " + (e.getErrorIndex() + 1);
        } catch (DateTimeException | ArithmeticException e) {
            problem = "The type has no such date or time";
        }
        throw new DataException(
                CANNOT_PARSE_DATETIME,
                "Cannot parse " + Ascii.excerpt(bytes, from, to) + " as " + type + ". " + problem);
    }

    private long ticks(TimePatternScanner text) {
        LocalDateTime time = text.time();
        long shown = time.toEpochSecond(ZoneOffset.UTC);
        long seconds = text.zone().map(LocalTimeConverter::of).orElse(clock).toEpochSeconds(shown);
        boolean fits = type.kind() == TypeKind.DATE_TIME
                ? time.getYear() >= 1970 && seconds >= 0 && seconds <= Ticks.LAST_DATE_TIME
                : time.getYear() <= 9999;
        if (!fits) {
            throw new DateTimeException("Out of range");
        }
        return Math.addExact(
                Math.multiplyExact(seconds, ticksPerSecond),
                time.getLong(NANO_OF_SECOND) / (1_000_000_000 / ticksPerSecond));
    }
}
