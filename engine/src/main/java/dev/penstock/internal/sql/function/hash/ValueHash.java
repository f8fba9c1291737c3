package dev.penstock.internal.sql.function.hash;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.hash.NumberHashing;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.format.binary.FixedWidthValues;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Kernels.BytesToLong;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hashes values of any types with an algorithm for bytes. Each scalar is hashed alone, as ClickHouse holds it in
 * memory, and the hashes are combined from left to right. The hashes of some rows lie in one array, where each takes one
 * word, or two if it has 128 bits.
 *
 * @param width the bytes of a hash: 4, 8 or 16
 * @param mixesNumbers whether a plain number goes through {@code intHash64} rather than the algorithm
 * @param isKeyed whether the algorithm has a key, on which the hash of a NULL then depends too
 */
record ValueHash(int width, Algorithm algorithm, Combiner combiner, boolean mixesNumbers, boolean isKeyed)
        implements ColumnKernel {
    /** What stands for no arguments at all. */
    private static final long NOTHING = 0xe28dbde7fe22e41cL;

    private static final long NULL_LOW = 0xc58ad2da03d9a871L;
    private static final long NULL_HIGH = 0x5715f196cbea7a40L;

    interface Algorithm {
        void hash(byte[] data, int from, int to, long[] hashes, int at);
    }

    interface Combiner {
        /** Replaces the left hash with the hash of both. */
        void combine(long[] left, int leftAt, long[] right, int rightAt);
    }

    /** A hash of at most 64 bits. */
    static ValueHash of(int width, BytesToLong algorithm, LongBinaryOperator combiner, boolean mixesNumbers) {
        long mask = mask(width);
        return new ValueHash(
                width,
                (data, from, to, hashes, at) -> hashes[at] = algorithm.apply(data, from, to) & mask,
                (left, leftAt, right, rightAt) ->
                        left[leftAt] = combiner.applyAsLong(left[leftAt], right[rightAt]) & mask,
                mixesNumbers,
                false);
    }

    /** A hash of 128 bits, which combines two hashes by hashing their bytes. */
    static ValueHash of128Bits(Algorithm algorithm) {
        Combiner rehash = (left, leftAt, right, rightAt) -> {
            byte[] both = NumberHashing.bytes(left[leftAt], left[leftAt + 1], right[rightAt], right[rightAt + 1]);
            algorithm.hash(both, 0, both.length, left, leftAt);
        };
        return new ValueHash(2 * Long.BYTES, algorithm, rehash, false, false);
    }

    ValueHash keyed() {
        return new ValueHash(width, algorithm, combiner, mixesNumbers, true);
    }

    Type type() {
        return width > Long.BYTES ? new FixedStringType(width) : IntegerType.of(width * Byte.SIZE, false);
    }

    @Override
    public Column compute(KernelInput input) {
        return hash(
                IntStream.range(0, input.argumentCount()).mapToObj(input::type).toList(),
                input.columns(),
                input.rowCount());
    }

    Column hash(List<Type> types, List<Column> columns, int rowCount) {
        long[] hashes = columns.isEmpty() ? repeated(rowCount, NOTHING, 0) : null;
        for (int i = 0; i < columns.size(); i++) {
            hashes = add(hashes, types.get(i), columns.get(i));
        }
        return width > Long.BYTES
                ? BytesColumn.ofWidth(NumberHashing.bytes(requireNonNull(hashes)), width, rowCount)
                : new LongColumn(requireNonNull(hashes));
    }

    /** Combines each row's value with the hash of the values before it, if there are any. That array is overwritten. */
    private long[] add(long @Nullable [] before, Type wrapped, Column column) {
        Type type = Types.valueType(wrapped);
        if (column instanceof NullableColumn nullable) {
            long[] ofNulls = combine(before == null ? null : before.clone(), nulls(column.size()));
            long[] hashes = add(before, type, nullable.values());
            nullable.nulls().stream()
                    .forEach(row -> System.arraycopy(ofNulls, row * words(), hashes, row * words(), words()));
            return hashes;
        }
        if (column instanceof TupleColumn tuple) {
            long[] hashes = before;
            for (int i = 0; i < tuple.elements().size(); i++) {
                hashes = add(
                        hashes,
                        ((TupleType) type).elements().get(i),
                        tuple.elements().get(i));
            }
            return requireNonNull(hashes);
        }
        return column instanceof ArrayColumn arrays
                ? addArrays(before, Types.element(type), arrays)
                : combine(before, scalars(type, column));
    }

    private long[] addArrays(long @Nullable [] before, Type elementType, ArrayColumn arrays) {
        long[] sizes = new long[arrays.size() * words()];
        for (int row = 0; row < arrays.size(); row++) {
            int size = arrays.end(row) - arrays.start(row);
            sizes[row * words()] = width == Long.BYTES ? NumberHashing.intHash64(size) : NumberHashing.intHash32(size);
        }
        long[] hashes = combine(before, sizes);
        long[] elements = add(null, elementType, arrays.elements());
        for (int row = 0; row < arrays.size(); row++) {
            for (int element = arrays.start(row); element < arrays.end(row); element++) {
                combiner.combine(hashes, row * words(), elements, element * words());
            }
        }
        return hashes;
    }

    private long[] combine(long @Nullable [] before, long[] hashes) {
        if (before == null) {
            return hashes;
        }
        for (int at = 0; at < hashes.length; at += words()) {
            combiner.combine(before, at, hashes, at);
        }
        return before;
    }

    private long[] scalars(Type type, Column column) {
        long[] hashes = new long[column.size() * words()];
        if (mixesNumbers
                && (column instanceof LongColumn || column instanceof DoubleColumn)
                && type.kind() != TypeKind.DATE_TIME64
                && type.kind() != TypeKind.INTERVAL) {
            LongColumn bits = ClickHouseValueLayout.bits(type, column);
            long mask = mask(FixedWidthValues.width(type));
            for (int row = 0; row < hashes.length; row++) {
                hashes[row] = NumberHashing.intHash64(bits.getLong(row) & mask);
            }
            return hashes;
        }
        BytesColumn bytes = ClickHouseValueLayout.bytes(type, column);
        for (int row = 0; row < bytes.size(); row++) {
            algorithm.hash(bytes.data(), bytes.start(row), bytes.end(row), hashes, row * words());
        }
        return hashes;
    }

    private long[] nulls(int rowCount) {
        long[] hashes = repeated(rowCount, NULL_LOW, NULL_HIGH);
        return isKeyed ? combine(hashes, repeated(rowCount, 0, 0)) : hashes;
    }

    private long[] repeated(int rowCount, long low, long high) {
        long[] hashes = new long[rowCount * words()];
        Arrays.setAll(hashes, at -> at % words() == 0 ? low & mask(width) : high);
        return hashes;
    }

    private int words() {
        return width > Long.BYTES ? 2 : 1;
    }

    private static long mask(int bytes) {
        return bytes >= Long.BYTES ? -1 : (1L << (Byte.SIZE * bytes)) - 1;
    }
}
