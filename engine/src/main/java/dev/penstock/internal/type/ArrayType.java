package dev.penstock.internal.type;

import java.util.List;

public record ArrayType(Type element) implements Type {
    public ArrayType {
        Nesting.requireRoomAround(List.of(element));
    }

    @Override
    public Kind kind() {
        return Kind.ARRAY;
    }

    @Override
    public String toString() {
        return "Array(" + element + ")";
    }
}
