package dev.penstock.internal.format;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.text.Ascii;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key of the input that no column reads.
 *
 * @param path the key, after the column and the tuple elements that hold it if it is in a nested object
 * @param count how often it came
 * @param type what its schema declares, in the formats that have one. It is Nothing if no column can hold that
 * @param examples some of its values as JSON, by their {@link #shapeOf shape}
 */
public record UnknownKey(
        List<String> path, long count, @Nullable Type type, Map<Integer, Bytes> examples) {
    /** How many different keys are told apart, by a decoder and by a consumer. */
    public static final int MAXIMUM_KEYS = 256;

    private static final int MAXIMUM_EXAMPLES = 6;

    /** A field of a schema, before it is counted. */
    public static UnknownKey declared(List<String> parent, String name, Optional<Type> type) {
        return new UnknownKey(pathOf(parent, name), 0, type.orElse(SimpleType.NOTHING), Map.of());
    }

    public static List<String> pathOf(List<String> parent, String name) {
        return Stream.concat(parent.stream(), Stream.of(name)).toList();
    }

    /**
     * The kinds of character in a JSON value. It is a cheap way to tell apart the values that may need different types, such as
     * 1 and 1.5, or a date and a word.
     */
    public static int shapeOf(byte[] json, int from, int to) {
        int shape = 0;
        for (int at = from; at < to; at++) {
            int kind = Ascii.isDigit(json[at]) ? 0 : Ascii.isLetter(json[at]) ? 1 : "\"[{.:".indexOf(json[at]) + 3;
            shape |= 1 << kind;
        }
        return shape;
    }

    /** Of two values of one shape, the longer has more digits or more keys, and so says more about the type. */
    public static boolean isBetterExample(int shape, int length, Map<Integer, Bytes> examples) {
        Bytes kept = examples.get(shape);
        return kept == null ? examples.size() < MAXIMUM_EXAMPLES : kept.length() < length;
    }

    public UnknownKey withCount(long newCount) {
        return new UnknownKey(path, newCount, type, examples);
    }

    /** Adds later occurrences of the same key. */
    public UnknownKey plus(UnknownKey later) {
        Map<Integer, Bytes> both = new TreeMap<>(examples);
        later.examples.forEach((shape, value) -> {
            if (isBetterExample(shape, value.length(), both)) {
                both.put(shape, value);
            }
        });
        return new UnknownKey(path, count + later.count, later.type, both);
    }

    /** Whether a table that has been altered since the key came still has no place for it. */
    public boolean isUnknownTo(List<Field> columns) {
        if (isRead(String.join(".", path), columns)) {
            return false;
        }
        List<Field> fields = columns;
        for (String parent : path.subList(0, path.size() - 1)) {
            fields = fields.stream()
                    .filter(field -> field.name().equals(parent))
                    .flatMap(field -> elementsOf(field.type()).stream())
                    .toList();
        }
        return !isRead(path.get(path.size() - 1), fields);
    }

    /** Whether a column has the name, or continues it after a dot. */
    public static boolean isRead(String name, List<Field> columns) {
        return columns.stream()
                .anyMatch(column -> column.name().equals(name) || column.name().startsWith(name + "."));
    }

    /** The elements of a named tuple, also of one inside arrays and maps. Other types have none. */
    public static List<Field> elementsOf(Type type) {
        Type bare = type.bare();
        if (bare instanceof ArrayType array) {
            return elementsOf(array.element());
        }
        if (bare instanceof MapType map) {
            return elementsOf(map.value());
        }
        return bare instanceof TupleType tuple && tuple.isNamed() ? tuple.fields() : List.of();
    }
}
