package dev.penstock.internal.format.binary;

import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.StateFormat;
import dev.penstock.internal.base.type.Type;

/** Gives the codec between ClickHouse's bytes of an aggregate state and the state's layout in Penstock. */
public interface BinaryStateFormat extends StateFormat {
    /**
     * Refuses a type that has no codec, by name.
     *
     * @param isNative whether the bytes are in Native, where ClickHouse writes an older version of a few states
     */
    ValueCodec codec(AggregateFunctionType type, boolean isNative);

    static ValueCodec of(Type state, boolean isNative) {
        AggregateFunctionType type = (AggregateFunctionType) state;
        return ((BinaryStateFormat) type.format()).codec(type, isNative);
    }
}
