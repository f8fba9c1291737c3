package dev.penstock.internal.sql.function.time;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Prints dates and times by a pattern. {@code java.time} is slow, so it prints only the parts that stay the same all day, and
 * those are kept for the day's other rows.
 */
final class TimePatternPrinter {
    /** A part of the pattern that depends only on the day and the offset, and then one field of the time of day. */
    record Step(Function<ZonedDateTime, String> ofDay, BiConsumer<LocalTime, BytesColumn> ofClock) {}

    /** The text of each step for one day. */
    private record DayTexts(long day, long offset, List<Bytes> texts) {}

    private static final int KEPT_DAYS = 2048;

    private final List<Step> steps;
    private final TimeReader reader;
    private final ZoneId zone;
    private final boolean isDate;

    /** Threads may race on a slot, which is harmless because entries never change and each names its day. */
    private final @Nullable DayTexts[] kept = new DayTexts[KEPT_DAYS];

    TimePatternPrinter(List<Step> steps, ZonedTerm moment) {
        this.steps = steps;
        reader = moment.reader();
        zone = moment.zone();
        isDate = moment.type().isDate();
    }

    void print(long value, BytesColumn output) {
        long seconds = isDate
                ? reader.clock().startOfDay(value)
                : Ticks.clamped(reader.seconds(value), TimeReader.FIRST_SECOND, TimeReader.LAST_SECOND);
        long shown = reader.clock().toLocalSeconds(seconds);
        List<Bytes> texts = texts(seconds, Math.floorDiv(shown, Ticks.DAY_SECONDS), shown - seconds);
        int second = (int) Math.floorMod(shown, Ticks.DAY_SECONDS);
        LocalTime time = LocalTime.of(second / 3600, second / 60 % 60, second % 60, (int) reader.nanoseconds(value));
        for (int i = 0; i < steps.size(); i++) {
            byte[] text = texts.get(i).array();
            if (text.length == 1) {
                output.write(text[0]);
            } else {
                output.write(text, 0, text.length);
            }
            steps.get(i).ofClock().accept(time, output);
        }
    }

    private List<Bytes> texts(long seconds, long day, long offset) {
        int slot = (int) (day & (KEPT_DAYS - 1));
        DayTexts found = kept[slot];
        if (found == null || found.day() != day || found.offset() != offset) {
            ZonedDateTime time = Instant.ofEpochSecond(seconds).atZone(zone);
            found = new DayTexts(
                    day,
                    offset,
                    steps.stream()
                            .map(step -> new Bytes(step.ofDay().apply(time).getBytes(ISO_8859_1)))
                            .toList());
            kept[slot] = found;
        }
        return found.texts();
    }
}
