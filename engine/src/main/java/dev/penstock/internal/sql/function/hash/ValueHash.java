package dev.penstock.internal.sql.function.hash;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.cast.NumberValues;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Hashes values of any types with an algorithm for bytes. Each scalar is hashed alone, as ClickHouse holds it in
 * memory, and the hashes are combined from left to right. Hashes are little-endian bytes.
 *
 * @param width the bytes of a hash
 * @param mixesNumbers whether a plain number goes through {@code intHash64} rather than the algorithm
 */
record ValueHash(int width, UnaryOperator<byte[]> algorithm, BinaryOperator<byte[]> combiner, boolean mixesNumbers) {
    /** What stands for no arguments at all. */
    private static final long NOTHING = 0xe28dbde7fe22e41cL;

    private static final byte[] NULL = NumberHashing.pair(0xc58ad2da03d9a871L, 0x5715f196cbea7a40L);

    Type type() {
        return width > Long.BYTES ? new FixedStringType(width) : IntegerType.of(width * Byte.SIZE, false);
    }

    /** Boxed as a value of {@link #type}. */
    Object of(List<Type> types, List<?> values) {
        byte[] hash = types.isEmpty() ? NumberHashing.bytes(NOTHING, width) : addAll(null, types, values);
        return width > Long.BYTES ? new Bytes(hash) : (Object) NumberHashing.read(hash);
    }

    private byte[] addAll(byte @Nullable [] before, List<Type> types, List<?> values) {
        byte[] hash = before;
        for (int i = 0; i < types.size(); i++) {
            hash = add(hash, types.get(i), values.get(i));
        }
        return requireNonNull(hash);
    }

    private byte[] add(byte @Nullable [] before, Type type, @Nullable Object value) {
        if (value == null) {
            return combine(before, Arrays.copyOf(NULL, width));
        }
        if (type.bare() instanceof TupleType tuple) {
            return addAll(before, tuple.elements(), (List<?>) value);
        }
        if (!(value instanceof List<?> elements)) {
            return combine(before, scalar(type.bare(), value));
        }
        Type elementType = Types.element(type);
        long size = width == Long.BYTES
                ? NumberHashing.intHash64(elements.size())
                : NumberHashing.intHash32(elements.size());
        byte[] hash = combine(before, NumberHashing.bytes(size, width));
        for (Object element : elements) {
            hash = combiner.apply(hash, add(null, elementType, element));
        }
        return hash;
    }

    private byte[] combine(byte @Nullable [] before, byte[] hash) {
        return before == null ? hash : combiner.apply(before, hash);
    }

    private byte[] scalar(Type type, Object value) {
        byte[] bytes = NumberValues.inMemory(type, value);
        boolean isPlainNumber = value instanceof Number
                && !(value instanceof BigInteger)
                && type.kind() != TypeKind.DATE_TIME64
                && type.kind() != TypeKind.INTERVAL;
        return mixesNumbers && isPlainNumber
                ? NumberHashing.bytes(NumberHashing.intHash64(NumberHashing.read(bytes)), width)
                : algorithm.apply(bytes);
    }
}
