package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** {@code Tuple(...)}. Either all of its elements have names or none has. */
public record TupleType(List<Type> elements, List<String> names) implements Type {
    public TupleType {
        if (elements.isEmpty()) {
            throw PenstockException.unsupported("An empty Tuple");
        }
        if (!names.isEmpty() && Set.copyOf(names).size() != elements.size()) {
            throw new PenstockException(BAD_ARGUMENTS, "Give each element of a Tuple a name of its own, or name none");
        }
        TypeNesting.checkCanNest(elements);
        elements = List.copyOf(elements);
        names = List.copyOf(names);
    }

    public TupleType(List<Type> elements) {
        this(elements, List.of());
    }

    public static TupleType of(List<Field> fields) {
        return new TupleType(
                fields.stream().map(Field::type).toList(),
                fields.stream().map(Field::name).toList());
    }

    public boolean isNamed() {
        return !names.isEmpty();
    }

    /** Its name, or else its place, counted from 1. */
    public String elementName(int index) {
        return isNamed() ? names.get(index) : String.valueOf(index + 1);
    }

    public List<String> elementNames() {
        return IntStream.range(0, elements.size()).mapToObj(this::elementName).toList();
    }

    public List<Field> fields() {
        return IntStream.range(0, elements.size())
                .mapToObj(i -> new Field(elementName(i), elements.get(i)))
                .toList();
    }

    @Override
    public TypeKind kind() {
        return TypeKind.TUPLE;
    }

    @Override
    public String toString() {
        return IntStream.range(0, elements.size())
                .mapToObj(i -> (isNamed() ? SqlQuoting.name(names.get(i)) + " " : "") + elements.get(i))
                .collect(joining(", ", "Tuple(", ")"));
    }
}
