package dev.penstock.internal.base.type;

public enum FloatType implements Type {
    FLOAT32,
    FLOAT64;

    @Override
    public TypeKind kind() {
        return TypeKind.FLOAT;
    }

    @Override
    public String toString() {
        return this == FLOAT32 ? "Float32" : "Float64";
    }
}
