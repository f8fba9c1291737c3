package dev.penstock.internal.exec.duckdb.vector;

import static dev.penstock.internal.base.type.FloatType.FLOAT32;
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
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.MemoryUtil;
import org.duckdb.PenstockBindings.Vector;

/**
 * Copies rows of DuckDB's own vectors into columns. It touches only the rows that it is asked for and that are not NULL,
 * because any other row may hold a pointer to memory that has been freed.
 */
public final class DuckDbVectorReader {
    private DuckDbVectorReader() {}

    /**
     * The result is a {@link NullableColumn} only if a row is NULL, whatever the type.
     *
     * @param size the number of rows that the vector has
     */
    public static Column read(Type type, Vector vector, int size, int[] rows) {
        if (rows.length == 0) {
            return Column.of(Types.valueType(type));
        }
        ByteBuffer validity = vector.validity(size).orElse(null);
        if (validity == null || !hasNulls(vector, 0, size)) {
            return values(Types.valueType(type), vector, size, rows);
        }
        int[] presentRows = new int[rows.length];
        long[] present = new long[rows.length / Long.SIZE + 1];
        int count = 0;
        for (int i = 0; i < rows.length; i++) {
            int bit = validity.get(rows[i] >> 3) >> (rows[i] & 7) & 1;
            present[i >> 6] |= (long) bit << i;
            presentRows[count] = rows[i];
            count += bit;
        }
        if (count == rows.length) {
            return values(Types.valueType(type), vector, size, rows);
        }
        Column values = count == 0
                ? Column.of(Types.valueType(type))
                : values(Types.valueType(type), vector, size, Arrays.copyOf(presentRows, count));
        return NullableColumn.spread(type, values, BitSet.valueOf(present), rows.length);
    }

    static boolean hasNulls(Vector vector, int first, int end) {
        return vector.validity(end)
                .map(validity -> BitSet.valueOf(validity).nextClearBit(first) < end)
                .orElse(false);
    }

    private static Column values(Type type, Vector vector, int size, int[] rows) {
        if (type instanceof TupleType tuple) {
            return new TupleColumn(IntStream.range(0, tuple.elements().size())
                    .mapToObj(i -> element(tuple.elements().get(i), vector.structChild(i), size, rows))
                    .toList());
        }
        int width = DuckDbVectorLayout.width(type);
        ByteBuffer data = vector.data((long) width * size);
        return switch (type.kind()) {
            case ARRAY, MAP -> lists(Types.element(type), vector, data, rows);
            case STRING, FIXED_STRING, WIDE_INTEGER, WIDE_DECIMAL -> InvalidUtf8Escapes.unescape(strings(data, rows));
            case IPV6 -> ClickHouseValueLayout.bits128(type, strings(data, rows));
            case DECIMAL, UUID -> bits128(type, data, width, rows);
            case FLOAT ->
                type == FLOAT32
                        ? DoubleColumn.of(rows.length, i -> data.getFloat(rows[i] * Float.BYTES))
                        : DoubleColumn.ofBits(new LongColumn(integers(data, width, rows)));
            default -> longs(type, integers(data, width, rows), width);
        };
    }

    /** Inside a container, the type alone says whether a column is Nullable. */
    private static Column element(Type type, Vector vector, int size, int[] rows) {
        return NullableColumn.asType(type, read(type, vector, size, rows));
    }

    /** The 64-bit words of each row. Neighbouring rows, which are the usual case, are copied at once. */
    private static long[] words(ByteBuffer data, int wordsPerRow, int[] rows) {
        LongBuffer source = data.asLongBuffer();
        long[] words = new long[rows.length * wordsPerRow];
        if (areNeighbours(rows)) {
            source.get(rows[0] * wordsPerRow, words);
            return words;
        }
        for (int i = 0; i < rows.length; i++) {
            for (int word = 0; word < wordsPerRow; word++) {
                words[i * wordsPerRow + word] = source.get(rows[i] * wordsPerRow + word);
            }
        }
        return words;
    }

    private static boolean areNeighbours(int[] rows) {
        int differences = 0;
        for (int i = 0; i < rows.length; i++) {
            differences |= rows[i] - rows[0] - i;
        }
        return differences == 0;
    }

    private static long[] integers(ByteBuffer data, int width, int[] rows) {
        if (width == Long.BYTES) {
            return words(data, 1, rows);
        }
        long[] values = new long[rows.length];
        if (width == Integer.BYTES && areNeighbours(rows)) {
            int[] narrow = new int[rows.length];
            data.asIntBuffer().get(rows[0], narrow);
            for (int i = 0; i < values.length; i++) {
                values[i] = narrow[i];
            }
            return values;
        }
        for (int i = 0; i < values.length; i++) {
            int at = rows[i] * width;
            values[i] = width == Byte.BYTES ? data.get(at) : width == Short.BYTES ? data.getShort(at) : data.getInt(at);
        }
        return values;
    }

    private static LongColumn longs(Type type, long[] values, int width) {
        if (type instanceof ZonedType time) {
            toTicks(values, time.unitsPerTick());
        } else if (width < Long.BYTES && DuckDbVectorLayout.isUnsigned(type)) {
            long mask = (1L << (Byte.SIZE * width)) - 1;
            for (int i = 0; i < values.length; i++) {
                values[i] &= mask;
            }
        }
        return new LongColumn(values);
    }

    /** The usual divisors are spelled out, because the compiler turns a division by a constant into a multiplication. */
    private static void toTicks(long[] values, long unitsPerTick) {
        if (unitsPerTick == 1) {
            return;
        }
        for (int i = 0; i < values.length; i++) {
            values[i] = unitsPerTick == 1_000_000
                    ? Math.floorDiv(values[i], 1_000_000L)
                    : unitsPerTick == 1000 ? Math.floorDiv(values[i], 1000L) : Math.floorDiv(values[i], unitsPerTick);
        }
    }

    private static Bits128Column bits128(Type type, ByteBuffer data, int width, int[] rows) {
        if (width <= Long.BYTES) {
            long[] lows = integers(data, width, rows);
            return new Bits128Column(LongColumn.of(rows.length, i -> lows[i] >> 63), new LongColumn(lows));
        }
        long flipped = DuckDbVectorLayout.flippedHighBits(type);
        long[] words = words(data, 2, rows);
        long[] highs = new long[rows.length];
        long[] lows = new long[rows.length];
        for (int i = 0; i < rows.length; i++) {
            lows[i] = words[2 * i];
            highs[i] = words[2 * i + 1] ^ flipped;
        }
        return new Bits128Column(new LongColumn(highs), new LongColumn(lows));
    }

    private static BytesColumn strings(ByteBuffer data, int[] rows) {
        // A string's first word has its length and four of its bytes. The second has eight more, or the address of all.
        long[] words = words(data, STRING_BYTES / Long.BYTES, rows);
        int[] starts = new int[rows.length + 1];
        for (int i = 0; i < rows.length; i++) {
            starts[i + 1] = Math.addExact(starts[i], (int) words[2 * i]);
        }
        // A short string is copied as two whole words, and the next string overwrites the excess.
        byte[] bytes = new byte[Math.addExact(starts[rows.length], 2 * Long.BYTES)];
        for (int i = 0; i < rows.length; i++) {
            int length = starts[i + 1] - starts[i];
            if (length <= LONGEST_INLINE_STRING) {
                LittleEndianWords.set(bytes, starts[i], words[2 * i] >>> Integer.SIZE);
                LittleEndianWords.set(bytes, starts[i] + Integer.BYTES, words[2 * i + 1]);
            } else {
                MemoryUtil.copyFromMemory(words[2 * i + 1], bytes, starts[i], length);
            }
        }
        return BytesColumn.of(bytes, starts);
    }

    private static ArrayColumn lists(Type element, Vector vector, ByteBuffer entries, int[] rows) {
        int[] starts = new int[rows.length + 1];
        for (int i = 0; i < rows.length; i++) {
            starts[i + 1] = Math.addExact(starts[i], (int) entries.getLong(rows[i] * LIST_ENTRY_BYTES + Long.BYTES));
        }
        int[] elements = new int[starts[rows.length]];
        int end = 0;
        for (int i = 0; i < rows.length; i++) {
            int next = (int) entries.getLong(rows[i] * LIST_ENTRY_BYTES);
            for (int at = starts[i]; at < starts[i + 1]; at++) {
                elements[at] = next++;
            }
            end = starts[i] == starts[i + 1] ? end : Math.max(end, next);
        }
        return ArrayColumn.of(element(element, vector.listChild(), end, elements), starts);
    }
}
