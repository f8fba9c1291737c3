package dev.penstock.internal.exec.duckdb.vector;

import static dev.penstock.internal.exec.duckdb.vector.DuckDbVectorLayout.LIST_ENTRY_BYTES;
import static dev.penstock.internal.exec.duckdb.vector.DuckDbVectorLayout.LONGEST_INLINE_STRING;
import static dev.penstock.internal.exec.duckdb.vector.DuckDbVectorLayout.STRING_BYTES;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.arrow.memory.util.MemoryUtil;
import org.duckdb.PenstockBindings.Vector;

/** Copies columns into DuckDB's own vectors. */
public final class DuckDbVectorWriter {
    private DuckDbVectorWriter() {}

    /** Writes the whole column, from the given row of the vector on. */
    public static void write(Type type, Column column, Vector vector, int first) {
        write(Types.valueType(type), column, new BitSet(), vector, first);
    }

    /** DuckDB needs the elements of a NULL struct to be NULL too, so a struct passes its NULLs on. */
    private static void write(Type type, Column column, BitSet inheritedNulls, Vector vector, int first) {
        if (column.size() == 0) {
            return;
        }
        BitSet nulls = (BitSet) inheritedNulls.clone();
        if (column instanceof NullableColumn nullable) {
            nulls.or(nullable.nulls());
        }
        writeValidity(nulls, column.size(), vector, first);
        Column values = NullableColumn.valuesOf(column);
        if (values instanceof TupleColumn tuple) {
            for (int i = 0; i < tuple.elements().size(); i++) {
                Type element = Types.valueType(((TupleType) type).elements().get(i));
                write(element, tuple.elements().get(i), nulls, vector.structChild(i), first);
            }
            return;
        }
        int width = DuckDbVectorLayout.width(type);
        ByteBuffer data = vector.data(((long) first + column.size()) * width).position(first * width);
        if (values instanceof LongColumn longs) {
            writeIntegers(longs, type instanceof ZonedType time ? time.unitsPerTick() : 1, width, data);
        } else if (values instanceof DoubleColumn doubles) {
            writeFloats(doubles, width, data);
        } else if (values instanceof ArrayColumn arrays) {
            writeLists(Types.element(type), arrays, vector, data);
        } else if (values instanceof BytesColumn strings) {
            boolean isText = InvalidUtf8Escapes.needsNoEscaping(strings);
            writeStrings(isText ? strings : InvalidUtf8Escapes.escape(strings, 0, strings.size()), vector, data, first);
        } else if (type == SimpleType.IPV6) {
            writeStrings(ClickHouseValueLayout.bytes(type, values), vector, data, first);
        } else {
            writeBits128((Bits128Column) values, DuckDbVectorLayout.flippedHighBits(type), width, data);
        }
    }

    private static void writeValidity(BitSet nulls, int count, Vector vector, int first) {
        if (!nulls.isEmpty()) {
            vector.addValidity();
        }
        vector.validity(first + count).ifPresent(validity -> {
            for (int i = 0; i < count; i++) {
                int at = (first + i) >> 3;
                int bit = 1 << ((first + i) & 7);
                validity.put(at, (byte) (nulls.get(i) ? validity.get(at) & ~bit : validity.get(at) | bit));
            }
        });
    }

    private static void writeIntegers(LongColumn column, long factor, int width, ByteBuffer data) {
        int start = data.position();
        int count = column.size();
        switch (width) {
            case Byte.BYTES -> {
                for (int row = 0; row < count; row++) {
                    data.put(start + row, (byte) column.getLong(row));
                }
            }
            case Short.BYTES -> {
                for (int row = 0; row < count; row++) {
                    data.putShort(start + row * Short.BYTES, (short) column.getLong(row));
                }
            }
            case Integer.BYTES -> {
                for (int row = 0; row < count; row++) {
                    data.putInt(start + row * Integer.BYTES, (int) column.getLong(row));
                }
            }
            default -> (factor == 1 ? column : column.times(factor)).copyTo(data.asLongBuffer());
        }
    }

    private static void writeFloats(DoubleColumn column, int width, ByteBuffer data) {
        for (int row = 0; row < column.size(); row++) {
            if (width == Float.BYTES) {
                data.putFloat((float) column.getDouble(row));
            } else {
                data.putDouble(column.getDouble(row));
            }
        }
    }

    private static void writeBits128(Bits128Column column, long flipped, int width, ByteBuffer data) {
        for (int row = 0; row < column.size(); row++) {
            switch (width) {
                case Integer.BYTES -> data.putInt((int) column.low(row));
                case Long.BYTES -> data.putLong(column.low(row));
                default -> data.putLong(column.low(row)).putLong(column.high(row) ^ flipped);
            }
        }
    }

    private static void writeStrings(BytesColumn column, Vector vector, ByteBuffer data, int first) {
        int count = column.size();
        byte[] bytes = column.data();
        long address = hasLongString(column) ? copyToVector(column, vector, data, first) : 0;
        if (bytes.length - column.start(count) < LONGEST_INLINE_STRING) {
            bytes = Arrays.copyOf(bytes, column.start(count) + LONGEST_INLINE_STRING);
        }
        long[] words = new long[2 * count];
        for (int row = 0; row < count; row++) {
            int start = column.start(row);
            int length = column.end(row) - start;
            // DuckDB compares short strings as whole words, so their unused bytes must be zero.
            long head = LittleEndianWords.get(bytes, start) & lowBytes(Math.min(length, Integer.BYTES));
            long tail = length > LONGEST_INLINE_STRING
                    ? address + start
                    : LittleEndianWords.get(bytes, start + Integer.BYTES)
                            & lowBytes(Math.max(0, length - Integer.BYTES));
            words[2 * row] = head << Integer.SIZE | length;
            words[2 * row + 1] = tail;
        }
        data.asLongBuffer().put(words);
    }

    private static long lowBytes(int count) {
        return count == Long.BYTES ? -1 : (1L << (Byte.SIZE * count)) - 1;
    }

    private static boolean hasLongString(BytesColumn column) {
        for (int row = 0; row < column.size(); row++) {
            if (column.end(row) - column.start(row) > LONGEST_INLINE_STRING) {
                return true;
            }
        }
        return false;
    }

    /**
     * Gives DuckDB all the strings as one, and returns the address of its copy. Each row can then point into that copy,
     * which saves a native call for each row.
     */
    private static long copyToVector(BytesColumn column, Vector vector, ByteBuffer data, int row) {
        int length = column.start(column.size());
        int at = row * STRING_BYTES;
        data.putInt(at, 0);
        // DuckDB would validate the text again, which beyond ASCII costs more than copying it over zeros.
        vector.setString(row, new byte[length]);
        if (data.getInt(at) != length) {
            throw new OutOfMemoryError("DuckDB has no room for " + length + " bytes of strings");
        }
        long address = data.getLong(at + Long.BYTES);
        MemoryUtil.copyToMemory(column.data(), 0, address, length);
        return address;
    }

    private static void writeLists(Type element, ArrayColumn column, Vector vector, ByteBuffer entries) {
        int firstElement = vector.listChildSize();
        int start = entries.position();
        for (int row = 0; row < column.size(); row++) {
            int at = start + row * LIST_ENTRY_BYTES;
            entries.putLong(at, (long) firstElement + column.start(row))
                    .putLong(at + Long.BYTES, (long) column.end(row) - column.start(row));
        }
        vector.resizeListChild(Math.addExact(firstElement, column.elements().size()));
        write(element, column.elements(), vector.listChild(), firstElement);
    }
}
