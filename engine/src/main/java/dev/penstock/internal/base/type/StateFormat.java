package dev.penstock.internal.base.type;

/**
 * What a state's type carries so that formats can read and write ClickHouse's bytes of it. The aggregate functions, which
 * know those bytes, lie above the formats. Its methods are in the subinterface {@code BinaryStateFormat}, since they need
 * the formats' classes.
 */
public interface StateFormat {}
