package dev.penstock.internal.sql.plan;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.spi.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * Makes the results of a kernel fit their type. A column holds wider values than most types do, and a value that is too
 * wide would otherwise be cut off in silence when it is stored or given to DuckDB.
 */
final class KernelResultFitter {
    private KernelResultFitter() {}

    /** Rounds Float32 values, and refuses any other value that its type cannot hold. */
    static Column fitted(Type wrapped, Column column) {
        Type type = Types.valueType(wrapped);
        if (column instanceof NullableColumn nullable) {
            return nullable.withValues(fitted(type, nullable.values()));
        }
        if (column instanceof ArrayColumn arrays) {
            return arrays.withElements(fitted(Types.element(type), arrays.elements()));
        }
        if (column instanceof TupleColumn tuple) {
            return new TupleColumn(IntStream.range(0, tuple.elements().size())
                    .mapToObj(i -> fitted(
                            ((TupleType) type).elements().get(i),
                            tuple.elements().get(i)))
                    .toList());
        }
        if (column instanceof DoubleColumn doubles && type == FLOAT32) {
            return DoubleColumn.of(column.size(), row -> (float) doubles.getDouble(row));
        }
        if (column instanceof LongColumn longs) {
            check(type, longs);
        } else if (type instanceof DecimalType decimal && decimal.storagePrecision() < DecimalType.MAXIMUM_PRECISION) {
            // A Decimal128 may use all its bits, as a sum does.
            check(decimal, (Bits128Column) column);
        }
        return column;
    }

    private static void check(Type type, LongColumn column) {
        switch (type.kind()) {
            case BOOL -> check(column, 0, 1);
            case INTEGER -> {
                IntegerType integer = (IntegerType) type;
                if (integer.bits() < Long.SIZE) {
                    check(
                            column,
                            integer.minimum().longValue(),
                            integer.maximum().longValue());
                }
            }
            case ENUM -> check(((EnumType) type).storage(), column);
            case IPV4 -> check(IntegerType.UINT32, column);
            case DATE, DATE32 -> check(IntegerType.INT32, column);
            case DATE_TIME, DATE_TIME64 -> {
                long unitsPerTick = ((ZonedType) type).unitsPerTick();
                check(column, Long.MIN_VALUE / unitsPerTick, Long.MAX_VALUE / unitsPerTick);
            }
            default -> {}
        }
    }

    private static void check(LongColumn column, long least, long greatest) {
        for (int row = 0; row < column.size(); row++) {
            if (column.getLong(row) < least || column.getLong(row) > greatest) {
                throw outOfRange();
            }
        }
    }

    private static void check(DecimalType type, Bits128Column column) {
        BigInteger limit = BigInteger.TEN.pow(type.storagePrecision());
        long limitHigh = limit.shiftRight(Long.SIZE).longValue();
        long limitLow = limit.longValue();
        for (int row = 0; row < column.size(); row++) {
            long high = column.high(row);
            long low = column.low(row);
            if (high < 0) {
                high = low == 0 ? -high : ~high;
                low = -low;
            }
            if (high == limitHigh
                    ? Long.compareUnsigned(low, limitLow) >= 0
                    : Long.compareUnsigned(high, limitHigh) > 0) {
                throw outOfRange();
            }
        }
    }

    private static DataException outOfRange() {
        return new DataException(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "A value is out of the range of its type");
    }
}
