package dev.penstock.internal.exec.duckdb;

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
import java.util.List;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;

/** Copies DuckDB's Arrow vectors into columns. A reader appends the row that it is given. */
final class VectorReaders {
    private VectorReaders() {}

    /** Everything in DuckDB is nullable. A NULL where the type has none is read as the type's default. */
    static IntConsumer of(Type type, FieldVector vector, Column column) {
        IntConsumer reader = values(
                type.storageType(), vector, column instanceof NullableColumn nullable ? nullable.values() : column);
        if (vector.getNullCount() == 0) {
            return reader;
        }
        Object absent = DefaultValues.of(type);
        return row -> {
            if (vector.isNull(row)) {
                column.append(absent);
            } else {
                reader.accept(row);
            }
        };
    }

    private static IntConsumer values(Type type, FieldVector vector, Column column) {
        if (column instanceof LongColumn longs) {
            IntToLongFunction values = longs(type, vector);
            return row -> longs.add(values.applyAsLong(row));
        }
        if (column instanceof DoubleColumn doubles) {
            return row -> doubles.add(((FloatingPointVector) vector).getValueAsDouble(row));
        }
        if (column instanceof Bits128Column wide) {
            return wide(vector, wide);
        }
        if (column instanceof BytesColumn strings) {
            return strings((BaseVariableWidthVector) vector, strings);
        }
        if (column instanceof ArrayColumn arrays) {
            return arrays(type instanceof MapType map ? map.entries() : (ArrayType) type, (ListVector) vector, arrays);
        }
        List<Column> elements = ((TupleColumn) column).elements();
        List<IntConsumer> readers = IntStream.range(0, elements.size())
                .mapToObj(i -> of(
                        ((TupleType) type).elements().get(i),
                        vector.getChildrenFromFields().get(i),
                        elements.get(i)))
                .toList();
        return row -> readers.forEach(reader -> reader.accept(row));
    }

    private static IntToLongFunction longs(Type type, FieldVector vector) {
        if (vector instanceof BitVector bits) {
            return bits::get;
        }
        if (vector instanceof DateDayVector days) {
            return days::get;
        }
        if (vector instanceof TimeStampVector times) {
            long unitsPerTick = ((ZonedType) type).unitsPerTick();
            return row -> Math.floorDiv(times.get(row), unitsPerTick);
        }
        return ((BaseIntVector) vector)::getValueAsLong;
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

    private static IntConsumer strings(BaseVariableWidthVector vector, BytesColumn column) {
        byte[] data = new byte[vector.getValueCount() == 0 ? 0 : vector.getStartOffset(vector.getValueCount())];
        vector.getDataBuffer().getBytes(0, data);
        if (InvalidUtf8Escapes.isAscii(data, 0, data.length)) {
            return row -> column.add(data, vector.getStartOffset(row), vector.getEndOffset(row));
        }
        return row -> InvalidUtf8Escapes.unescape(data, vector.getStartOffset(row), vector.getEndOffset(row), column);
    }

    private static IntConsumer arrays(ArrayType type, ListVector vector, ArrayColumn column) {
        IntConsumer elements = of(type.element(), vector.getDataVector(), column.elements());
        return row -> {
            for (int element = vector.getElementStartIndex(row); element < vector.getElementEndIndex(row); element++) {
                elements.accept(element);
            }
            column.endValue();
        };
    }
}
