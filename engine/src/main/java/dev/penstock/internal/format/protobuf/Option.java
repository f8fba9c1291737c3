package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.column.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An option in a {@code .proto} file, or a field of one. {@code a.b = 1} and {@code a = { b: 1 }} give the same tree.
 *
 * @param name for an extension, what stands in its parentheses
 * @param value a name, the bytes of a string, or a number in decimal; empty for a message
 */
record Option(String name, Bytes value, List<Option> fields) {
    /** All that lie at a path of names. */
    static Stream<Option> find(List<Option> options, String... path) {
        Stream<Option> found = Stream.of(new Option("", Bytes.EMPTY, options));
        for (String name : path) {
            found = found.flatMap(option -> option.fields().stream())
                    .filter(option -> option.name().equals(name));
        }
        return found;
    }

    static Optional<String> text(List<Option> options, String... path) {
        return find(options, path).findFirst().map(option -> option.value().toString());
    }
}
