package dev.penstock.internal.base.type;

import java.util.List;

public record ArrayType(Type element) implements Type {
    public ArrayType {
        TypeNesting.checkCanNest(List.of(element));
    }

    @Override
    public TypeKind kind() {
        return TypeKind.ARRAY;
    }

    @Override
    public String toString() {
        return "Array(" + element + ")";
    }
}
