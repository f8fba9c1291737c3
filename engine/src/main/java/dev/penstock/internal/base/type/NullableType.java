package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;

public record NullableType(Type inner) implements Type {
    /** The type of the literal NULL. */
    public static final NullableType NULL = new NullableType(SimpleType.NOTHING);

    public NullableType {
        if (inner.isArrayOrMap()
                || !(inner instanceof JsonType || inner.storageType().equals(inner))) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT, "Nested type " + inner + " cannot be inside Nullable type");
        }
    }

    @Override
    public TypeKind kind() {
        return TypeKind.NULLABLE;
    }

    @Override
    public Type bare() {
        return inner;
    }

    @Override
    public Type storageType() {
        return inner.storageType();
    }

    @Override
    public boolean isNullable() {
        return true;
    }

    @Override
    public String toString() {
        return "Nullable(" + inner + ")";
    }
}
