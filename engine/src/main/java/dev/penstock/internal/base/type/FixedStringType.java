package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import dev.penstock.PenstockException;

public record FixedStringType(int length) implements Type {
    private static final int MAXIMUM_LENGTH = 0xFFFFFF;

    public FixedStringType {
        if (length < 1 || length > MAXIMUM_LENGTH) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND, "The length of a FixedString must be from 1 to " + MAXIMUM_LENGTH);
        }
    }

    @Override
    public TypeKind kind() {
        return TypeKind.FIXED_STRING;
    }

    @Override
    public String toString() {
        return "FixedString(" + length + ")";
    }
}
