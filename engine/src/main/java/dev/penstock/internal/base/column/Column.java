package dev.penstock.internal.base.column;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.security.MessageDigest;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column. It grows while a decoder fills it, and only its owner changes it once it is in a {@link Block}.
 *
 * <p>Hot paths use the methods of the concrete class. Others pass values boxed:
 *
 * <pre>
 * LongColumn      Long         integers (UInt64 as its bits), Bool, Enum, IPv4, intervals,
 *                              dates in days and times in ticks since 1970
 * DoubleColumn    Double       Float64, and Float32 widened
 * WideColumn      BigInteger   Decimal unscaled; UUID and IPv6 as 128 signed bits
 * BytesColumn     Bytes        String, FixedString; wide integers and Decimals as UnscaledValues has them; Dynamic and Variant
 * NullableColumn  null, or the inner column's value
 * ArrayColumn     List         Array; Map as a list of key and value pairs
 * TupleColumn     List         Tuple; the buckets of JSON
 * </pre>
 */
public sealed interface Column
        permits LongColumn, DoubleColumn, Bits128Column, BytesColumn, NullableColumn, ArrayColumn, TupleColumn {

    /** An empty column for values of a type. */
    static Column of(Type type) {
        return switch (type.kind()) {
            case NOTHING, BOOL, INTEGER, IPV4, ENUM, DATE, DATE32, DATE_TIME, DATE_TIME64, INTERVAL -> new LongColumn();
            case FLOAT -> new DoubleColumn();
            case DECIMAL, UUID, IPV6 -> new Bits128Column();
            case STRING, FIXED_STRING, WIDE_INTEGER, WIDE_DECIMAL -> new BytesColumn();
            case NULLABLE -> new NullableColumn(of(type.bare()), DefaultValues.of(type.bare()));
            case LOW_CARDINALITY, SIMPLE_AGGREGATE -> of(type.withoutLowCardinality());
            case AGGREGATE_FUNCTION, JSON, DYNAMIC, VARIANT -> of(type.storageType());
            case ARRAY -> new ArrayColumn(of(((ArrayType) type).element()));
            case MAP -> of(((MapType) type).entries());
            case TUPLE ->
                new TupleColumn(
                        ((TupleType) type).elements().stream().map(Column::of).toList());
        };
    }

    int size();

    /** The memory that the values take, without spare capacity. */
    long sizeBytes();

    @Nullable
    Object get(int row);

    void append(@Nullable Object value);

    /** Adds a range of the rows of a column for the same type. */
    void addAll(Column source, int from, int to);

    /** Makes room for the column to become about so many times as large, which spares copying it at each doubling. */
    void expectGrowth(double factor);

    /** Forgets all but the first rows, and whatever was begun of the next. */
    void truncate(int rows);

    /** A copy that holds the given rows, in the given order. */
    Column take(int[] rows);

    /** Feeds the values to a digest, so that different columns of one type give different input. */
    void digest(MessageDigest digest);
}
