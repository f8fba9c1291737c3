package dev.penstock.internal.type;

import java.util.List;

/**
 * {@code SimpleAggregateFunction(f, T)}. The values are those of T. A merging table engine combines them with the
 * function, and all other code treats the type as T.
 */
public record SimpleAggregateType(String function, List<Object> parameters, Type inner) implements Type {
    @Override
    public Kind kind() {
        return Kind.SIMPLE_AGGREGATE;
    }

    @Override
    public Type bare() {
        return inner.bare();
    }

    @Override
    public Type held() {
        return inner.held();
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
        return "SimpleAggregateFunction(" + AggregateFunctionType.spell(function, parameters) + ", " + inner + ")";
    }
}
