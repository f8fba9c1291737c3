package dev.penstock.internal.command.system;

import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.format.binary.FixedWidthValues;
import org.jspecify.annotations.Nullable;

/** What the SQL standard tells of a column's type. Each measure is null for the types that do not have it. */
record TypePrecision(
        @Nullable Integer octets,
        @Nullable Integer digits,
        @Nullable Integer radix,
        @Nullable Integer scale,
        @Nullable Integer timeScale) {
    /** As in ClickHouse, a LowCardinality type has none. */
    static TypePrecision of(Type declared) {
        Type type = declared instanceof LowCardinalityType ? declared : declared.bare();
        if (type instanceof DecimalType decimal) {
            return new TypePrecision(null, decimal.precision(), 10, decimal.scale(), null);
        }
        if (type instanceof IntegerType || type instanceof WideIntegerType || type == SimpleType.BOOL) {
            return new TypePrecision(null, Byte.SIZE * FixedWidthValues.width(type), 2, 0, null);
        }
        if (type instanceof DateTime64Type time) {
            return new TypePrecision(null, null, null, null, time.scale());
        }
        boolean isTime = type instanceof DateTimeType || type == SimpleType.DATE || type == SimpleType.DATE32;
        return new TypePrecision(
                type instanceof FixedStringType text ? text.length() : null, null, null, null, isTime ? 0 : null);
    }
}
