package dev.penstock.server.config;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Walks a YAML file token by token, so that errors have a line and {@code shard: 01} keeps its zero. */
final class YamlCursor {
    private final Path file;
    private final YAMLParser parser;

    YamlCursor(Path file, YAMLParser parser) {
        this.file = file;
        this.parser = parser;
    }

    /** False where the mapping is left empty. */
    boolean startsMapping(String what) throws IOException {
        JsonToken token = parser.nextToken();
        if (token != null && token != JsonToken.VALUE_NULL && token != JsonToken.START_OBJECT) {
            throw invalid(what + " must hold lines of the form name: value");
        }
        return token == JsonToken.START_OBJECT;
    }

    /** Starts a mapping. Null where that is empty. */
    @Nullable
    String firstKey(String what) throws IOException {
        return startsMapping(what) ? nextKey() : null;
    }

    /** Null at the end of the mapping. */
    @Nullable
    String nextKey() throws IOException {
        return parser.nextFieldName();
    }

    void requireEnd() throws IOException {
        if (parser.nextToken() != null) {
            throw invalid("a second document starts here. Keep one");
        }
    }

    String scalar(String what) throws IOException {
        return scalar(what, List.of());
    }

    /** @param mappings the keys that could have held a mapping here, in case one is misspelled */
    String scalar(String what, List<String> mappings) throws IOException {
        String key = parser.currentName();
        if (parser.nextToken() == JsonToken.START_OBJECT
                && !Suggestions.hint(key, mappings).isEmpty()) {
            throw unknown(key, mappings);
        }
        return current(what);
    }

    /** A list, or one value by itself. */
    List<String> scalars(String what) throws IOException {
        JsonToken token = parser.nextToken();
        if (token != JsonToken.START_ARRAY) {
            return token == JsonToken.VALUE_NULL ? List.of() : List.of(current(what));
        }
        List<String> values = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            values.add(current("each of " + what));
        }
        return values;
    }

    /** A relative path starts at the file's directory. */
    Path resolve(String path) {
        return file.resolveSibling(path);
    }

    int number(String key, int minimum, int maximum) throws IOException {
        String text = scalar(key);
        int value = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
        if (value < minimum || value > maximum) {
            throw unexpected(key, text, "a whole number from %d to %d".formatted(minimum, maximum));
        }
        return value;
    }

    boolean flag(String key) throws IOException {
        String text = scalar(key);
        return switch (text) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> throw unexpected(key, text, "true or false");
        };
    }

    /** Runs a conversion, and adds the file and the current line to any error from it. */
    <T> T withLineNumber(Supplier<T> value) {
        try {
            return value.get();
        } catch (PenstockException e) {
            throw invalid(e.getMessage());
        }
    }

    /**
     * The part of a key that is safe to print. If the space after a colon is missing, YAML reads the value, which may
     * be a password, as part of the key.
     */
    static String printableKey(String key) {
        return key.replaceFirst("(?s)[:=\\s].*", "...");
    }

    PenstockException unknown(String key, List<String> known) {
        String shown = printableKey(key);
        String hint = Suggestions.hint(shown, known);
        return invalid("unknown key " + shown + (hint.isEmpty() ? ". The keys are " + String.join(", ", known) : hint));
    }

    PenstockException unexpected(String key, String text, String expected) {
        return invalid("%s cannot be %s: expected %s".formatted(key, SqlQuoting.string(text), expected));
    }

    PenstockException invalid(String problem) {
        return invalid(file, parser.currentTokenLocation().getLineNr(), problem);
    }

    static PenstockException invalid(Path file, int line, String problem) {
        return new PenstockException(INVALID_CONFIG_PARAMETER, "%s, line %d: %s".formatted(file, line, problem));
    }

    private String current(String what) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == null || token == JsonToken.VALUE_NULL || !token.isScalarValue() || parser.isCurrentAlias()) {
            throw invalid(what + " needs one plain value");
        }
        return parser.getText();
    }
}
