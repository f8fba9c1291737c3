package dev.penstock.internal.sql.aggregate.sketch;

import dev.penstock.internal.base.column.Bits128Column;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.hash.CityHash;
import dev.penstock.internal.base.hash.NumberHashing;
import dev.penstock.internal.base.hash.SipHash;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** How ClickHouse's distinct counts reduce a value to 64 bits. Each function then treats those in its own way. */
public enum DistinctValueHashes {
    /** A number of up to 64 bits is its own key. */
    NUMBER,
    /** CityHash64 of a string or an IPv6 address. */
    TEXT,
    /** A hash of the words of a UUID or a wide integer. */
    WIDE,
    /** A hash of several values, or of one of any other type. */
    COMPOUND;

    public static DistinctValueHashes of(Type type) {
        return switch (type.kind()) {
            case NOTHING, BOOL, INTEGER, FLOAT, ENUM, DATE, DATE32, DATE_TIME, IPV4 -> NUMBER;
            case STRING, FIXED_STRING, IPV6 -> TEXT;
            case UUID, WIDE_INTEGER -> WIDE;
            default -> COMPOUND;
        };
    }

    public long[] keys(Type type, Column values) {
        return switch (this) {
            case NUMBER -> numbers(type, values);
            case TEXT -> cityHashes(type, values);
            case WIDE -> wordHashes(type, values);
            case COMPOUND -> compoundHashes(type, values);
        };
    }

    private static long[] numbers(Type type, Column values) {
        long[] keys = new long[values.size()];
        for (int row = 0; row < keys.length; row++) {
            keys[row] = HashedValueBytes.bits(type, values, row);
        }
        return keys;
    }

    private static long[] cityHashes(Type type, Column values) {
        BytesColumn bytes = HashedValueBytes.contiguous(type, values);
        long[] keys = new long[values.size()];
        for (int row = 0; row < keys.length; row++) {
            keys[row] = CityHash.of(bytes.data(), bytes.start(row), bytes.end(row));
        }
        return keys;
    }

    private static long[] wordHashes(Type type, Column values) {
        long[] keys = new long[values.size()];
        if (values instanceof Bits128Column ids) {
            Arrays.setAll(keys, row -> NumberHashing.mix64(ids.high(row) ^ ids.low(row)));
            return keys;
        }
        BytesColumn bytes = HashedValueBytes.contiguous(type, values);
        for (int row = 0; row < keys.length; row++) {
            // ClickHouse leaves out the highest of four words.
            int end = Math.min(bytes.end(row), bytes.start(row) + 3 * Long.BYTES);
            for (int at = bytes.start(row); at < end; at += Long.BYTES) {
                keys[row] ^= LittleEndianWords.get(bytes.data(), at);
            }
            keys[row] = NumberHashing.mix64(keys[row]);
        }
        return keys;
    }

    private static long[] compoundHashes(Type type, Column values) {
        List<Type> types = type instanceof TupleType tuple ? tuple.elements() : List.of(type);
        List<Column> columns = values instanceof TupleColumn tuples ? tuples.elements() : List.of(values);
        if (!types.stream().allMatch(HashedValueBytes::isContiguous)) {
            BytesColumn bytes = HashedValueBytes.delimited(type, values);
            long[] keys = new long[values.size()];
            long[] halves = new long[2];
            for (int row = 0; row < keys.length; row++) {
                SipHash.of128Bits(bytes.data(), bytes.start(row), bytes.end(row), halves, 0);
                keys[row] = halves[0];
            }
            return keys;
        }
        long[] keys = cityHashes(types.get(0), columns.get(0));
        for (int i = 1; i < types.size(); i++) {
            long[] next = cityHashes(types.get(i), columns.get(i));
            Arrays.setAll(keys, row -> CityHash.combine(next[row], keys[row]));
        }
        return keys;
    }

    public static long[] sipHashes(Type type, Column values) {
        BytesColumn bytes = HashedValueBytes.contiguous(type, values);
        long[] keys = new long[values.size()];
        Arrays.setAll(keys, row -> SipHash.of(bytes.data(), bytes.start(row), bytes.end(row)));
        return keys;
    }
}
