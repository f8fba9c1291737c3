package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.util.stream.Collectors.toSet;

import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A document: a set of dotted paths, each with a value. The paths are spread over a fixed number of buckets, so new
 * keys never add columns. A part may move its frequent paths from there to columns of their own.
 *
 * @param maxPaths the most untyped paths that a part or a Native block gives a column. Any number can be stored
 * @param typedPaths the paths whose values are converted to a type
 * @param skippedPaths are left out, with all below them
 * @param skippedPatterns regular expressions. A path that contains a match is left out
 */
public record JsonType(
        int maxPaths, int maxTypes, Map<String, Type> typedPaths, Set<String> skippedPaths, Set<String> skippedPatterns)
        implements Type {
    /** Stored parts depend on this number. */
    public static final int BUCKETS = 16;

    public static final TupleType LAYOUT = new TupleType(Collections.nCopies(BUCKETS, SimpleType.STRING));

    public static final JsonType JSON =
            new JsonType(1024, DynamicType.DYNAMIC.maxTypes(), Map.of(), Set.of(), Set.of());

    public JsonType {
        if (maxPaths < 0 || maxTypes < 0 || maxTypes > DynamicType.MOST_TYPES) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "max_dynamic_paths cannot be negative, and max_dynamic_types must be from 0 to "
                            + DynamicType.MOST_TYPES);
        }
        typedPaths = Collections.unmodifiableMap(new TreeMap<>(typedPaths));
        skippedPaths = Collections.unmodifiableSet(new TreeSet<>(skippedPaths));
        skippedPatterns = Collections.unmodifiableSet(new TreeSet<>(skippedPatterns));
        for (String path : typedPaths.keySet()) {
            if (skippedPaths.stream().anyMatch(skipped -> (path + ".").startsWith(skipped + "."))) {
                throw new PenstockException(
                        BAD_ARGUMENTS, "Path " + SqlQuoting.name(path) + " has a type, so it cannot be skipped");
            }
        }
    }

    /** The type of the paths that have none declared. */
    public DynamicType dynamic() {
        return new DynamicType(maxTypes);
    }

    /** The type of the objects in a document's arrays. */
    public JsonType nested() {
        return new JsonType(maxPaths / 4, maxTypes / 2, Map.of(), Set.of(), Set.of());
    }

    /** The type of the object at a path. */
    public JsonType below(String path) {
        Map<String, Type> inner = new HashMap<>();
        typedPaths.forEach((typed, type) -> {
            if (typed.startsWith(path + ".")) {
                inner.put(typed.substring(path.length() + 1), type);
            }
        });
        Set<String> skipped = skippedPaths.stream()
                .filter(each -> inner.keySet().stream().noneMatch(typed -> (typed + ".").startsWith(each + ".")))
                .collect(toSet());
        return new JsonType(maxPaths, maxTypes, inner, skipped, skippedPatterns);
    }

    @Override
    public TypeKind kind() {
        return TypeKind.JSON;
    }

    @Override
    public Type storageType() {
        return LAYOUT;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "JSON(", ")").setEmptyValue("JSON");
        if (maxTypes != JSON.maxTypes) {
            text.add("max_dynamic_types=" + maxTypes);
        }
        if (maxPaths != JSON.maxPaths) {
            text.add("max_dynamic_paths=" + maxPaths);
        }
        typedPaths.forEach((path, type) -> text.add(quoted(path) + " " + type));
        skippedPaths.forEach(path -> text.add("SKIP " + quoted(path)));
        skippedPatterns.forEach(pattern -> text.add("SKIP REGEXP " + SqlQuoting.string(pattern)));
        return text.toString();
    }

    private static String quoted(String path) {
        return path.matches("(?i)skip|regexp") ? SqlQuoting.backquoted(path) : SqlQuoting.name(path);
    }
}
