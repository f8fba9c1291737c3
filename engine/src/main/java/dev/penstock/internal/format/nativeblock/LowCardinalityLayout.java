package dev.penstock.internal.format.nativeblock;

import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.SimpleAggregateType;
import dev.penstock.internal.base.type.Type;

/**
 * How Native lays out LowCardinality. A column starts with a version for each dictionary in it, however deeply nested.
 * The values are then flags, the number of keys, the keys, the number of values, and their indexes, or nothing at all if
 * there are none. Where they are Nullable, the first key stands for NULL.
 */
final class LowCardinalityLayout {
    static final long VERSION = 1;

    /** Says that the keys follow, and replace any earlier ones. */
    static final long OWN_KEYS = 0x600;

    /** The flags that hold the logarithm of an index's width in bytes. */
    static final long WIDTH_MASK = 3;

    private LowCardinalityLayout() {}

    static boolean isUsedBy(Type type) {
        return (type instanceof SimpleAggregateType simple ? simple.inner() : type) instanceof LowCardinalityType;
    }
}
