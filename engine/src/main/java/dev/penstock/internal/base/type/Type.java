package dev.penstock.internal.base.type;

/** A ClickHouse data type. Its {@code toString()} is its canonical name. */
public sealed interface Type
        permits SimpleType,
                IntegerType,
                WideIntegerType,
                FloatType,
                DecimalType,
                FixedStringType,
                EnumType,
                DateTimeType,
                DateTime64Type,
                IntervalType,
                NullableType,
                LowCardinalityType,
                ArrayType,
                MapType,
                TupleType,
                JsonType,
                DynamicType,
                VariantType,
                AggregateFunctionType,
                SimpleAggregateType {

    TypeKind kind();

    /** This type without its Nullable and LowCardinality wrappers. */
    default Type bare() {
        return this;
    }

    /** The type in which values are stored: the layout of an aggregate state, JSON or a Dynamic, and {@link #bare} for all others. */
    default Type storageType() {
        return bare();
    }

    default boolean isNullable() {
        return false;
    }

    /** This type, able to hold NULL. An array or a map cannot, and stays as it is. */
    default Type nullable() {
        return isNullable() || isArrayOrMap() ? this : new NullableType(this);
    }

    default Type withoutLowCardinality() {
        return this;
    }

    /** Bool counts, as it does in ClickHouse, where it is a UInt8 that prints differently. */
    default boolean isInteger() {
        return kind() == TypeKind.INTEGER || kind() == TypeKind.BOOL;
    }

    /** Integers of more than 64 bits and Decimals of more than 38 digits do not count, since few functions take them. */
    default boolean isNumber() {
        return isInteger() || kind() == TypeKind.FLOAT || kind() == TypeKind.DECIMAL;
    }

    /** Of any precision. */
    default boolean isDecimal() {
        return kind() == TypeKind.DECIMAL || kind() == TypeKind.WIDE_DECIMAL;
    }

    /** Whether the type is a number that is held as text, in the way that {@link WideIntegerType} describes. */
    default boolean isWideNumber() {
        return kind() == TypeKind.WIDE_INTEGER || kind() == TypeKind.WIDE_DECIMAL;
    }

    default boolean isText() {
        return kind() == TypeKind.STRING || kind() == TypeKind.FIXED_STRING;
    }

    default boolean isDate() {
        return kind() == TypeKind.DATE || kind() == TypeKind.DATE32;
    }

    default boolean isDateTime() {
        return kind() == TypeKind.DATE_TIME || kind() == TypeKind.DATE_TIME64;
    }

    default boolean isArrayOrMap() {
        return kind() == TypeKind.ARRAY || kind() == TypeKind.MAP;
    }

    default boolean isContainer() {
        return isArrayOrMap() || kind() == TypeKind.TUPLE;
    }

    /** Whether each value has a type of its own, as in a Dynamic or a Variant. Such a value can be NULL without Nullable. */
    default boolean isDynamic() {
        return kind() == TypeKind.DYNAMIC || kind() == TypeKind.VARIANT;
    }
}
