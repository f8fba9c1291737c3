package dev.penstock.internal.base.setting;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * One setting.
 *
 * @param parser reads a value from its text, and throws IllegalArgumentException saying what it expected
 */
public record Setting<T>(String name, Class<T> type, T defaultValue, Function<String, T> parser) {
    public static Setting<Boolean> flag(String name, boolean defaultValue) {
        return new Setting<>(name, Boolean.class, defaultValue, text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "1", "true" -> true;
            case "0", "false" -> false;
            default -> throw new IllegalArgumentException("0 or 1");
        });
    }

    public static Setting<Long> number(String name, long defaultValue) {
        return number(name, defaultValue, 0, Long.MAX_VALUE);
    }

    public static Setting<Long> number(String name, long defaultValue, long minimum, long maximum) {
        return new Setting<>(name, Long.class, defaultValue, text -> {
            if (text.matches("-?[0-9]{1,18}")) {
                long value = Long.parseLong(text);
                if (value >= minimum && value <= maximum) {
                    return value;
                }
            }
            throw new IllegalArgumentException(
                    "a whole number from " + minimum + (maximum == Long.MAX_VALUE ? " up" : " to " + maximum));
        });
    }

    /** Seconds, which may have a fraction. */
    static Setting<Duration> seconds(String name, Duration defaultValue) {
        return new Setting<>(name, Duration.class, defaultValue, text -> {
            if (!text.matches("[0-9]{1,12}(\\.[0-9]*)?")) {
                throw new IllegalArgumentException("a number of seconds");
            }
            return Duration.ofMillis((long) Math.ceil(Double.parseDouble(text) * 1000));
        });
    }

    public static Setting<String> text(String name, String defaultValue) {
        return new Setting<>(name, String.class, defaultValue, text -> text);
    }

    /** One of a few words. The first is the default. */
    public static Setting<String> choice(String name, String... words) {
        List<String> choices = List.of(words);
        return new Setting<>(name, String.class, choices.get(0), text -> {
            if (!choices.contains(text)) {
                throw new IllegalArgumentException("one of " + String.join(", ", choices));
            }
            return text;
        });
    }

    T parse(String text) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Setting %s cannot be %s: expected %s".formatted(name, SqlQuoting.string(text), e.getMessage()),
                    e);
        }
    }
}
