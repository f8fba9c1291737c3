package dev.penstock.internal.format.protobuf;

import dev.penstock.internal.base.column.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An option in a {@code .proto} file, or a field of one. {@code a.b = 1} and {@code a = { b: 1 }} give the same tree.
 *
 * @param name for an extension, what stands in its parentheses
 * @param value a name, the bytes of a string, or a number in decimal; empty for a message
 */
record ProtoOption(String name, Bytes value, List<ProtoOption> fields) {
    /** All that lie at a path of names. */
    static Stream<ProtoOption> find(List<ProtoOption> options, String... path) {
        Stream<ProtoOption> found = Stream.of(new ProtoOption("", Bytes.EMPTY, options));
        for (String name : path) {
            found = found.flatMap(option -> option.fields().stream())
                    .filter(option -> option.name().equals(name));
        }
        return found;
    }

    static Optional<String> text(List<ProtoOption> options, String... path) {
        return find(options, path).findFirst().map(option -> option.value().toString());
    }
}
