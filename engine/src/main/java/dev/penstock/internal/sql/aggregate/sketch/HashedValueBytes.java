package dev.penstock.internal.sql.aggregate.sketch;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
import static dev.penstock.internal.base.type.IntegerType.UINT8;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.hash.NumberHashing;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.format.binary.FixedWidthValues;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The bytes of values as ClickHouse holds them in memory, which is what its sketches hash. */
public final class HashedValueBytes {
    private HashedValueBytes() {}

    /** Whether a value is one run of bytes in ClickHouse's memory. */
    static boolean isContiguous(Type type) {
        if (type instanceof ArrayType array) {
            return isScalar(array.element()) && array.element().storageType() != SimpleType.STRING;
        }
        return isScalar(type);
    }

    private static boolean isScalar(Type type) {
        return !type.isNullable() && !type.storageType().isContainer() && type != SimpleType.NOTHING;
    }

    /** For a type that {@link #isContiguous}. */
    static BytesColumn contiguous(Type type, Column values) {
        if (!(values instanceof ArrayColumn arrays)) {
            return ClickHouseValueLayout.bytes(type.storageType(), values);
        }
        BytesColumn elements = contiguous(Types.element(type.storageType()), arrays.elements());
        int[] starts = new int[arrays.size() + 1];
        Arrays.setAll(starts, row -> elements.start(arrays.start(row)));
        return BytesColumn.of(elements.data(), starts);
    }

    /** For any type. Lengths and NULL flags keep different values apart. */
    static BytesColumn delimited(Type type, Column values) {
        BytesColumn bytes = new BytesColumn();
        IntConsumer writer = writer(type, values, bytes);
        for (int row = 0; row < values.size(); row++) {
            writer.accept(row);
            bytes.endValue();
        }
        return bytes;
    }

    /** Returns what writes the value of a row. */
    private static IntConsumer writer(Type declared, Column values, BytesColumn bytes) {
        Type type = declared.storageType();
        if (values instanceof NullableColumn nullable) {
            IntConsumer present = writer(type, nullable.values(), bytes);
            return row -> {
                bytes.write((byte) (nullable.isNull(row) ? 1 : 0));
                if (!nullable.isNull(row)) {
                    present.accept(row);
                }
            };
        }
        if (values instanceof ArrayColumn arrays) {
            IntConsumer element = writer(Types.element(type), arrays.elements(), bytes);
            return row -> {
                writeLength(arrays.end(row) - arrays.start(row), bytes);
                IntStream.range(arrays.start(row), arrays.end(row)).forEach(element);
            };
        }
        if (values instanceof TupleColumn tuples) {
            return IntStream.range(0, tuples.elements().size())
                    .mapToObj(i -> writer(
                            ((TupleType) type).elements().get(i),
                            tuples.elements().get(i),
                            bytes))
                    .reduce(IntConsumer::andThen)
                    .orElseThrow();
        }
        BytesColumn scalars = ClickHouseValueLayout.bytes(type == SimpleType.NOTHING ? UINT8 : type, values);
        IntConsumer scalar = row -> bytes.write(scalars.data(), scalars.start(row), scalars.end(row));
        if (type != SimpleType.STRING) {
            return scalar;
        }
        // ClickHouse once kept a zero after each string, and still hashes it.
        return row -> {
            writeLength(scalars.end(row) - scalars.start(row) + 1, bytes);
            scalar.accept(row);
            bytes.write((byte) 0);
        };
    }

    private static void writeLength(int length, BytesColumn bytes) {
        bytes.write(NumberHashing.bytes(length), 0, Long.BYTES);
    }

    /** The bits that a number of the type has, without those of an extended sign. All bits for any other type. */
    public static long mask(Type type) {
        return DistinctValueHashes.of(type) == DistinctValueHashes.NUMBER && type != SimpleType.NOTHING
                ? -1L >>> (Long.SIZE - Byte.SIZE * FixedWidthValues.width(type))
                : -1;
    }

    /** An integer as it is, with its sign extended, or the bits of a float. */
    public static long bits(Type type, Column values, int row) {
        if (values instanceof DoubleColumn floats) {
            return type == FLOAT32
                    ? Integer.toUnsignedLong(Float.floatToRawIntBits((float) floats.getDouble(row)))
                    : Double.doubleToRawLongBits(floats.getDouble(row));
        }
        return ((LongColumn) values).getLong(row);
    }
}
