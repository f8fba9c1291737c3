package dev.penstock.internal.type;

public record ArrayType(Type element) implements Type {
    @Override
    public Kind kind() {
        return Kind.ARRAY;
    }

    @Override
    public String toString() {
        return "Array(" + element + ")";
    }
}
