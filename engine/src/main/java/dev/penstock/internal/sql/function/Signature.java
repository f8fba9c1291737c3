package dev.penstock.internal.sql.function;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.type.Type;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The arguments that a function takes: the required ones, then the optional ones, then any number of a last kind. */
public record Signature(
        List<ParameterType> required,
        List<ParameterType> optional,
        @Nullable ParameterType repeated) {
    boolean takes(int count) {
        return count >= required.size() && (repeated != null || count <= required.size() + optional.size());
    }

    boolean accepts(List<Type> types) {
        return takes(types.size())
                && IntStream.range(0, types.size())
                        .allMatch(i -> parameter(i).accepts().test(types.get(i)));
    }

    private ParameterType parameter(int index) {
        int beyond = index - required.size();
        return beyond < 0
                ? required.get(index)
                : beyond < optional.size() ? optional.get(beyond) : requireNonNull(repeated);
    }

    @Override
    public String toString() {
        return Stream.of(
                        required.stream().map(ParameterType::description),
                        optional.stream().map(parameter -> "[" + parameter.description() + "]"),
                        Stream.ofNullable(repeated).map(parameter -> parameter.description() + "..."))
                .flatMap(descriptions -> descriptions)
                .collect(joining(", ", "(", ")"));
    }
}
