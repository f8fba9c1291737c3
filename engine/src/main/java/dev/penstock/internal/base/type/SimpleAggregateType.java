package dev.penstock.internal.base.type;

import java.util.List;

/**
 * {@code SimpleAggregateFunction(f, T)}. The values are those of T. A merging table engine combines them with the
 * function, and all other code treats the type as T.
 */
public record SimpleAggregateType(String function, List<Object> parameters, Type inner) implements Type {
    @Override
    public TypeKind kind() {
        return TypeKind.SIMPLE_AGGREGATE;
    }

    @Override
    public Type bare() {
        return inner.bare();
    }

    @Override
    public Type storageType() {
        return inner.storageType();
    }

    @Override
    public boolean isNullable() {
        return inner.isNullable();
    }

    @Override
    public Type nullable() {
        return inner.nullable();
    }

    @Override
    public Type withoutLowCardinality() {
        return inner.withoutLowCardinality();
    }

    @Override
    public String toString() {
        return "SimpleAggregateFunction(" + AggregateFunctionType.toSql(function, parameters) + ", " + inner + ")";
    }
}
