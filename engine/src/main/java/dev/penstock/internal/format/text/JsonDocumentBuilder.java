package dev.penstock.internal.format.text;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.Type;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Collects the paths of one document, by the rules of its type. */
public final class JsonDocumentBuilder {
    private final JsonType type;
    private final SkippedPaths skipped;
    private final boolean skipsDuplicates;

    /** A typed path that has its default is NULL here, so that it is noticed if it comes again. */
    private final SortedMap<String, Bytes> paths = new TreeMap<>();

    /** @param skipsDuplicates whether a repeated path keeps its first value. Otherwise it is an error */
    public JsonDocumentBuilder(JsonType type, SkippedPaths skipped, boolean skipsDuplicates) {
        this.type = type;
        this.skipped = skipped;
        this.skipsDuplicates = skipsDuplicates;
    }

    /** Adds the Dynamic of a path that has no declared type, unless it is NULL or the path is skipped. */
    public void add(String path, Bytes value) {
        if (type.typedPaths().containsKey(path)) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The path " + Ascii.excerpt(path) + " comes without its declared type. Check the format");
        }
        if (value.length() > 0 && !skipped.contains(type, path)) {
            put(path, value);
        }
    }

    /** The value is boxed as {@link Column} describes. */
    public void addTyped(String path, Type declared, @Nullable Object value) {
        put(
                path,
                Objects.equals(value, DefaultValues.of(declared))
                        ? DynamicValues.NULL
                        : DynamicValues.of(declared, value));
    }

    /** Adds a value that has passed the checks of {@link #add}. */
    void put(String path, Bytes value) {
        if (paths.putIfAbsent(path, value) != null && !skipsDuplicates) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The path %s is in the document twice. Set %s = 1 to keep its first value"
                            .formatted(Ascii.excerpt(path), FormatSettings.JSON_SKIP_DUPLICATED_PATHS.name()));
        }
    }

    /** The document, boxed as {@link Column} describes. */
    public List<Bytes> build() {
        if (!type.typedPaths().isEmpty()) {
            paths.values().removeIf(DynamicValues.NULL::equals);
        }
        return JsonBuckets.of(paths);
    }
}
