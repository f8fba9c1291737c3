package dev.penstock.internal.type;

public enum FloatType implements Type {
    FLOAT32,
    FLOAT64;

    @Override
    public Kind kind() {
        return Kind.FLOAT;
    }

    @Override
    public String toString() {
        return this == FLOAT32 ? "Float32" : "Float64";
    }
}
