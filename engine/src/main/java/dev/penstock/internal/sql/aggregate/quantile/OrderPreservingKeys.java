package dev.penstock.internal.sql.aggregate.quantile;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.sketch.SketchRadixSort;

/** Turns values that are held in 64 bits into signed numbers that sort as they do, and back. */
public record OrderPreservingKeys(Type type) {
    LongColumn of(Column values) {
        long[] keys = new long[values.size()];
        for (int row = 0; row < keys.length; row++) {
            keys[row] = flipped(
                    values instanceof DoubleColumn floats
                            ? Double.doubleToRawLongBits(floats.getDouble(row))
                            : ((LongColumn) values).getLong(row));
        }
        return new LongColumn(keys);
    }

    Object boxedValue(long key) {
        return type.kind() == TypeKind.FLOAT ? (Object) Double.longBitsToDouble(flipped(key)) : (Object) flipped(key);
    }

    Object quantileOfNoRows() {
        return type.kind() == TypeKind.FLOAT ? (Object) Double.NaN : (Object) 0L;
    }

    private long flipped(long bits) {
        if (type.kind() == TypeKind.FLOAT) {
            return SketchRadixSort.flippedFloat(bits);
        }
        return type == IntegerType.UINT64 ? bits ^ Long.MIN_VALUE : bits;
    }
}
