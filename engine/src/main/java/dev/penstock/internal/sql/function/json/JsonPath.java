package dev.penstock.internal.sql.function.json;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A path of SQL/JSON, such as {@code $.items[0 to 2].name}. */
final class JsonPath {
    private static final Pattern STEP = Pattern.compile(
            "\\s*(?:\\.\\s*(?<name>%1$s)|\\[\\s*(?:(?<all>\\*)|(?<ranges>\\d[\\d\\s,toTO]*+)|(?<key>%1$s))\\s*])\\s*"
                    .formatted("[\\w$]++|\"[^\"]*+\"|'[^']*+'|`[^`]*+`"));
    private static final Pattern RANGE = Pattern.compile("(?i)\\s*(\\d{1,9})(?:\\s+to\\s+(\\d{1,9}))?\\s*");

    /** Ranges may repeat elements, and so multiply the matches at each step. */
    private static final int MOST_MATCHES = 1_000_000;

    private final List<BiConsumer<JsonValue, Consumer<JsonValue>>> steps = new ArrayList<>();

    JsonPath(String path) {
        String text = path.strip();
        if (!text.startsWith("$")) {
            throw malformed(path);
        }
        Matcher step = STEP.matcher(text);
        for (int position = 1; position < text.length(); position = step.end()) {
            if (!step.region(position, text.length()).lookingAt()) {
                throw malformed(path);
            }
            if (step.group("all") != null) {
                steps.add((value, found) -> elements(value).forEach(found));
            } else if (step.group("ranges") != null) {
                steps.add(ranges(step.group("ranges"), path));
            } else {
                String name = Objects.requireNonNullElse(step.group("name"), step.group("key"));
                Bytes key = Bytes.of("\"'`".indexOf(name.charAt(0)) < 0 ? name : name.substring(1, name.length() - 1));
                steps.add(
                        (value, found) -> Optional.ofNullable(value.member(key)).ifPresent(found));
            }
        }
    }

    /** What the path finds, in order. A document that is not valid holds nothing. */
    List<JsonValue> matches(@Nullable JsonValue document) {
        List<JsonValue> matches = document == null ? List.of() : List.of(document);
        for (BiConsumer<JsonValue, Consumer<JsonValue>> step : steps) {
            List<JsonValue> next = new ArrayList<>();
            for (JsonValue match : matches) {
                step.accept(match, found -> {
                    if (next.size() == MOST_MATCHES) {
                        throw new DataException(
                                LIMIT_EXCEEDED, "A JSON path finds more than " + MOST_MATCHES + " values");
                    }
                    next.add(found);
                });
            }
            matches = next;
        }
        return matches;
    }

    /** The end of a range is not part of it. */
    private static BiConsumer<JsonValue, Consumer<JsonValue>> ranges(String list, String path) {
        List<Function<List<JsonValue>, Stream<JsonValue>>> ranges = new ArrayList<>();
        for (String text : list.split(",", -1)) {
            Matcher range = RANGE.matcher(text);
            if (!range.matches()) {
                throw malformed(path);
            }
            int from = Integer.parseInt(range.group(1));
            int to = range.group(2) == null ? from + 1 : Integer.parseInt(range.group(2));
            if (to <= from) {
                throw malformed(path);
            }
            ranges.add(elements -> elements.stream().limit(to).skip(from));
        }
        return (value, found) -> {
            List<JsonValue> elements = elements(value);
            ranges.forEach(range -> range.apply(elements).forEach(found));
        };
    }

    private static List<JsonValue> elements(JsonValue value) {
        return value.form() == JsonValue.Form.ARRAY ? value.children() : List.of();
    }

    private static PenstockException malformed(String path) {
        return new PenstockException(
                BAD_ARGUMENTS,
                "Cannot parse the JSON path " + SqlQuoting.string(path) + ". Write it as in '$.items[0].name'");
    }
}
