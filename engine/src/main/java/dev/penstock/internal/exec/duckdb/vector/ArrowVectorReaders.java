package dev.penstock.internal.exec.duckdb.vector;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Copies DuckDB's Arrow vectors into columns. */
public final class ArrowVectorReaders {
    public interface Reader {
        /** Adds a range of the vector's rows to the column. */
        void append(int from, int to);
    }

    private ArrowVectorReaders() {}

    /** Everything in DuckDB is nullable. A NULL where the type has none is read as the type's default. */
    public static Reader of(Type type, FieldVector vector, Column column) {
        Reader reader = values(type.storageType(), vector, NullableColumn.valuesOf(column));
        if (vector.getNullCount() == 0) {
            return reader;
        }
        Object absent = DefaultValues.of(type);
        return (from, to) -> {
            int start = from;
            for (int row = from; row <= to; row++) {
                if (row == to || vector.isNull(row)) {
                    if (start < row) {
                        reader.append(start, row);
                    }
                    if (row < to) {
                        column.append(absent);
                    }
                    start = row + 1;
                }
            }
        };
    }

    private static Reader rowByRow(IntConsumer reader) {
        return (from, to) -> {
            for (int row = from; row < to; row++) {
                reader.accept(row);
            }
        };
    }

    private static Reader values(Type type, FieldVector vector, Column column) {
        if (column instanceof LongColumn longs) {
            LongColumn values = longs(type, vector);
            return (from, to) -> longs.addAll(values, from, to);
        }
        if (column instanceof DoubleColumn doubles) {
            return rowByRow(row -> doubles.add(((FloatingPointVector) vector).getValueAsDouble(row)));
        }
        if (column instanceof Bits128Column wide) {
            return rowByRow(wide(vector, wide));
        }
        if (column instanceof BytesColumn strings) {
            return strings((BaseVariableWidthVector) vector, strings);
        }
        if (column instanceof ArrayColumn arrays) {
            return arrays(type instanceof MapType map ? map.entries() : (ArrayType) type, (ListVector) vector, arrays);
        }
        List<Column> elements = ((TupleColumn) column).elements();
        List<Reader> readers = IntStream.range(0, elements.size())
                .mapToObj(i -> of(
                        ((TupleType) type).elements().get(i),
                        vector.getChildrenFromFields().get(i),
                        elements.get(i)))
                .toList();
        return (from, to) -> readers.forEach(reader -> reader.append(from, to));
    }

    /** The rows that are NULL get any value. */
    private static LongColumn longs(Type type, FieldVector vector) {
        long[] values = new long[vector.getValueCount()];
        if (vector instanceof BitVector bits) {
            return LongColumn.of(values.length, row -> bits.isNull(row) ? 0 : bits.get(row));
        }
        int width = ((BaseFixedWidthVector) vector).getTypeWidth();
        ByteBuffer data = nativeBytes(vector.getDataBuffer(), (long) width * values.length);
        boolean isUnsigned = vector.getField().getType() instanceof ArrowType.Int integer && !integer.getIsSigned();
        long mask = isUnsigned ? -1L >>> (Long.SIZE - Byte.SIZE * width) : -1L;
        if (width == Long.BYTES) {
            data.asLongBuffer().get(values);
        } else {
            for (int row = 0; row < values.length; row++) {
                values[row] = mask
                        & (width == Integer.BYTES
                                ? data.getInt(Integer.BYTES * row)
                                : width == Short.BYTES ? data.getShort(Short.BYTES * row) : data.get(row));
            }
        }
        if (vector instanceof TimeStampVector) {
            long unitsPerTick = ((ZonedType) type).unitsPerTick();
            for (int row = 0; row < values.length; row++) {
                values[row] = Math.floorDiv(values[row], unitsPerTick);
            }
        }
        return new LongColumn(values);
    }

    private static ByteBuffer nativeBytes(ArrowBuf buffer, long sizeBytes) {
        return buffer.nioBuffer(0, Math.toIntExact(sizeBytes)).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Where each string or array starts, and where the last one ends. */
    private static int[] starts(FieldVector vector) {
        int[] starts = new int[vector.getValueCount() + 1];
        if (vector.getValueCount() > 0) {
            nativeBytes(vector.getOffsetBuffer(), (long) Integer.BYTES * starts.length)
                    .asIntBuffer()
                    .get(starts);
        }
        return starts;
    }

    private static IntConsumer wide(FieldVector vector, Bits128Column column) {
        if (vector instanceof VarCharVector texts) {
            return row -> column.append(Bits128Column.boxed(UUID.fromString(new String(texts.get(row), US_ASCII))));
        }
        if (vector instanceof VarBinaryVector addresses) {
            return row -> column.append(new BigInteger(addresses.get(row)));
        }
        ArrowBuf data = vector.getDataBuffer();
        return row -> column.add(data.getLong(16L * row + Long.BYTES), data.getLong(16L * row));
    }

    private static Reader strings(BaseVariableWidthVector vector, BytesColumn column) {
        int[] starts = starts(vector);
        byte[] data = new byte[starts[starts.length - 1]];
        vector.getDataBuffer().getBytes(0, data);
        if (starts[0] == 0 && InvalidUtf8Escapes.isAscii(data, 0, data.length)) {
            BytesColumn values = BytesColumn.of(data, starts);
            return (from, to) -> column.addAll(values, from, to);
        }
        return rowByRow(row -> InvalidUtf8Escapes.unescape(data, starts[row], starts[row + 1], column));
    }

    private static Reader arrays(ArrayType type, ListVector vector, ArrayColumn column) {
        Reader elements = of(type.element(), vector.getDataVector(), column.elements());
        int[] starts = starts(vector);
        return (from, to) -> {
            int shift = column.elements().size() - starts[from];
            elements.append(starts[from], starts[to]);
            for (int row = from; row < to; row++) {
                column.endValueAt(starts[row + 1] + shift);
            }
        };
    }
}
