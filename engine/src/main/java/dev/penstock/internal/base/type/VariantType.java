package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Holds a value of one of some types, or NULL. It is stored as a Dynamic is. The members are in the order of their names. */
public record VariantType(List<Type> members) implements Type {
    public VariantType {
        members = members.stream()
                .filter(member -> member != SimpleType.NOTHING)
                .distinct()
                .sorted(Comparator.comparing(Type::toString))
                .toList();
        if (members.isEmpty() || members.size() > Byte.MAX_VALUE) {
            throw new PenstockException(BAD_ARGUMENTS, "A Variant must have from 1 to " + Byte.MAX_VALUE + " types");
        }
        for (Type member : members) {
            if (member.isNullable() || member.isDynamic()) {
                throw new PenstockException(BAD_ARGUMENTS, "Type " + member + " cannot be inside Variant type");
            }
        }
    }

    /** The member that holds the values of a type, whatever wrappers either has. */
    public Optional<Type> memberFor(Type type) {
        return members.stream()
                .filter(member -> member.bare().equals(type.bare()))
                .findFirst();
    }

    @Override
    public TypeKind kind() {
        return TypeKind.VARIANT;
    }

    @Override
    public Type storageType() {
        return SimpleType.STRING;
    }

    @Override
    public Type nullable() {
        return this;
    }

    @Override
    public String toString() {
        return members.stream().map(Type::toString).collect(joining(", ", "Variant(", ")"));
    }
}
