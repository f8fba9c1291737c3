package dev.penstock.internal.base.type;

import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;

import dev.penstock.PenstockException;

/**
 * {@code LowCardinality(T)}. It only affects the name of a type: values are stored as those of T, and the Parquet
 * writer decides by itself where to use a dictionary.
 */
public record LowCardinalityType(Type inner) implements Type {
    public LowCardinalityType {
        if (!canWrap(inner)) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "LowCardinality is supported only for numbers, strings, Date or DateTime, not for " + inner);
        }
    }

    public static boolean canWrap(Type type) {
        return type.kind() != TypeKind.LOW_CARDINALITY
                && type.kind() != TypeKind.SIMPLE_AGGREGATE
                && switch (type.bare().kind()) {
                    case BOOL,
                            INTEGER,
                            WIDE_INTEGER,
                            FLOAT,
                            STRING,
                            FIXED_STRING,
                            UUID,
                            IPV4,
                            IPV6,
                            DATE,
                            DATE32,
                            DATE_TIME,
                            INTERVAL -> true;
                    default -> false;
                };
    }

    @Override
    public TypeKind kind() {
        return TypeKind.LOW_CARDINALITY;
    }

    @Override
    public Type bare() {
        return inner.bare();
    }

    @Override
    public boolean isNullable() {
        return inner.isNullable();
    }

    @Override
    public Type nullable() {
        return new LowCardinalityType(inner.nullable());
    }

    @Override
    public Type withoutLowCardinality() {
        return inner;
    }

    @Override
    public String toString() {
        return "LowCardinality(" + inner + ")";
    }
}
