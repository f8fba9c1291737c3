package dev.penstock.internal.base.type;

/** The family of a {@link Type}, such as INTEGER or ARRAY, so that code can switch over all families. */
public enum TypeKind {
    NOTHING,
    BOOL,
    INTEGER,
    WIDE_INTEGER,
    FLOAT,
    DECIMAL,
    WIDE_DECIMAL,
    STRING,
    FIXED_STRING,
    UUID,
    IPV4,
    IPV6,
    ENUM,
    DATE,
    DATE32,
    DATE_TIME,
    DATE_TIME64,
    INTERVAL,
    NULLABLE,
    LOW_CARDINALITY,
    ARRAY,
    MAP,
    TUPLE,
    JSON,
    DYNAMIC,
    VARIANT,
    AGGREGATE_FUNCTION,
    SIMPLE_AGGREGATE
}
