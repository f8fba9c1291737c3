package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;

/**
 * Holds a value of any type, or NULL. Each value is stored as text that names its type.
 *
 * @param maxTypes the most types that a Native block lists. Any number can be stored
 */
public record DynamicType(int maxTypes) implements Type {
    public static final DynamicType DYNAMIC = new DynamicType(32);

    static final int MOST_TYPES = 254;

    public DynamicType {
        if (maxTypes < 0 || maxTypes > MOST_TYPES) {
            throw new PenstockException(BAD_ARGUMENTS, "The number of dynamic types must be from 0 to " + MOST_TYPES);
        }
    }

    @Override
    public TypeKind kind() {
        return TypeKind.DYNAMIC;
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
        return equals(DYNAMIC) ? "Dynamic" : "Dynamic(max_types=" + maxTypes + ")";
    }
}
