package dev.penstock.internal.base.setting;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One setting.
 *
 * @param parser reads a value from its text, and throws IllegalArgumentException saying what it expected
 */
public record Setting<T>(String name, Class<T> type, T defaultValue, Function<String, T> parser) {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("(-?[0-9]{1,20})(?:([kKMGT])(i?))?");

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
            // ClickHouse's numbers are unsigned, and clients send the largest for no limit.
            return wholeNumber(text)
                    .filter(value -> value.bitLength() <= (value.signum() < 0 ? Long.SIZE - 1 : Long.SIZE))
                    .map(value -> value.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue())
                    .filter(value -> value >= minimum && value <= maximum)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "a whole number from " + minimum + (maximum == Long.MAX_VALUE ? " up" : " to " + maximum)));
        });
    }

    /** Reads digits, which may have a suffix for a power of 1,000, as in {@code 5M}, or of 1,024, as in {@code 16Mi}. */
    public static Optional<BigInteger> wholeNumber(String text) {
        Matcher parts = WHOLE_NUMBER.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        int power = parts.group(2) == null ? 0 : "KMGT".indexOf(parts.group(2).toUpperCase(Locale.ROOT)) + 1;
        BigInteger unit =
                BigInteger.valueOf("i".equals(parts.group(3)) ? 1024 : 1000).pow(power);
        return Optional.of(new BigInteger(parts.group(1)).multiply(unit));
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
