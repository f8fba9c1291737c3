package dev.penstock.internal.base.type;

import static java.util.stream.Collectors.joining;

import dev.penstock.spi.SqlQuoting;
import java.util.Comparator;
import java.util.List;

/** Enum8 or Enum16. The elements are in the order of their values, and the first is the default. */
public record EnumType(IntegerType storage, List<Element> elements) implements Type {
    public record Element(String name, int value) {}

    public EnumType {
        elements = elements.stream()
                .sorted(Comparator.comparingInt(Element::value))
                .toList();
    }

    @Override
    public TypeKind kind() {
        return TypeKind.ENUM;
    }

    @Override
    public String toString() {
        return elements.stream()
                .map(element -> SqlQuoting.string(element.name()) + " = " + element.value())
                .collect(joining(", ", "Enum" + storage.bits() + "(", ")"));
    }
}
