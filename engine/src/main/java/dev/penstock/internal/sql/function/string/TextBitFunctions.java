package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import com.google.common.primitives.UnsignedLongs;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.function.IntBinaryOperator;

/** Functions of the bits of strings. Bits are counted from the highest one of the first byte. */
public final class TextBitFunctions {
    private static final ParameterType FIXED = new ParameterType("FixedString", FixedStringType.class::isInstance);

    /** Further than any string is long, and small enough that sums of positions do not overflow. */
    private static final long FARTHEST_BIT = 1L << 40;

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("bitSlice")
                    .takes(TEXT, NUMBER)
                    .optional(NUMBER)
                    .with(PROPAGATES_NULLS)
                    .by(TextBitFunctions::slice),
            shift("bitShiftLeft", true),
            shift("bitShiftRight", false),
            bitwise("bitAnd", (left, right) -> left & right),
            bitwise("bitOr", (left, right) -> left | right),
            bitwise("bitXor", (left, right) -> left ^ right),
            scalar("bitCount")
                    .takes(TEXT)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> Terms.kernel(
                            arguments.type(0) == STRING ? UINT64 : UINT16,
                            Kernels.bytesToLong(TextBitFunctions::bitCount),
                            arguments.get(0))),
            scalar("bitHammingDistance")
                    .takes(FIXED, FIXED)
                    .by(arguments -> arguments.call("bitCount", arguments.call("bitXor", arguments.all()))));

    private TextBitFunctions() {}

    /** The offset and the length count as those of {@code substring} do. */
    private static Term slice(Arguments arguments) {
        ColumnKernel kernel = input -> {
            BytesColumn texts = input.strings(0);
            LongColumn offsets = input.longs(1);
            LongColumn lengths = input.longs(2);
            return BytesColumn.of(input.rowCount(), (row, result) -> {
                long size = (long) Byte.SIZE * texts.length(row);
                long offset = position(offsets, row);
                long length = position(lengths, row);
                long first = offset > 0 ? offset - 1 : offset < 0 ? size + offset : size;
                long end = Math.min(size, length < 0 ? size + length : first + length);
                copyBits(texts, row, Math.max(0, first), end, result);
            });
        };
        return Terms.kernel(
                STRING,
                kernel,
                arguments.get(0),
                Casts.to(INT64, arguments.get(1)),
                arguments.count() > 2 ? Casts.to(INT64, arguments.get(2)) : Constant.of(Long.MAX_VALUE));
    }

    private static long position(LongColumn positions, int row) {
        return Math.max(-FARTHEST_BIT, Math.min(positions.getLong(row), 2 * FARTHEST_BIT));
    }

    /** A FixedString keeps its length. A String grows or shrinks, and becomes empty if it is shifted by all its bits. */
    private static FunctionDefinition shift(String name, boolean left) {
        return scalar(name).takes(TEXT, INTEGER).with(PROPAGATES_NULLS).by(arguments -> {
            boolean isFixed = arguments.type(0) != STRING;
            boolean countIsSigned = IntegerType.of(arguments.type(1)).signed();
            ColumnKernel kernel = input -> BytesColumn.of(input.rowCount(), (row, result) -> {
                BytesColumn texts = input.strings(0);
                long size = (long) Byte.SIZE * texts.length(row);
                long given = input.longs(1).getLong(row);
                if (given < 0 && countIsSigned) {
                    throw new DataException(
                            ARGUMENT_OUT_OF_BOUND, "Function " + name + " cannot shift by a negative number");
                }
                long places = UnsignedLongs.min(given, size);
                long end = left ? size + places : size - places;
                if (isFixed) {
                    copyBits(texts, row, end - size, end, result);
                } else if (places < size) {
                    copyBits(texts, row, -Math.floorMod(-end, Byte.SIZE), end, result);
                }
            });
            return KernelCall.of(arguments.type(0), kernel, arguments.all());
        });
    }

    /** Writes a range of a value's bits, and fills the last byte with zeros. Bits outside the value are zeros too. */
    private static void copyBits(BytesColumn texts, int row, long first, long end, BytesColumn result) {
        for (long bit = first; bit < end; bit += Byte.SIZE) {
            int pair = byteAt(texts, row, bit >> 3) << Byte.SIZE | byteAt(texts, row, (bit >> 3) + 1);
            int bits = pair >> (Byte.SIZE - (int) (bit & 7));
            result.write((byte) (bits & 0xFF00 >> Math.min(Byte.SIZE, end - bit)));
        }
    }

    private static int byteAt(BytesColumn texts, int row, long index) {
        return index >= 0 && index < texts.length(row) ? texts.data()[texts.start(row) + (int) index] & 0xFF : 0;
    }

    private static FunctionDefinition bitwise(String name, IntBinaryOperator operation) {
        return scalar(name).takes(FIXED, FIXED).with(PROPAGATES_NULLS).by(arguments -> {
            if (!arguments.type(0).equals(arguments.type(1))) {
                throw arguments.illegalTypes();
            }
            ColumnKernel kernel = input -> {
                BytesColumn left = input.strings(0);
                byte[] right = input.strings(1).data();
                byte[] results = new byte[left.start(left.size())];
                for (int at = 0; at < results.length; at++) {
                    results[at] = (byte) operation.applyAsInt(left.data()[at], right[at]);
                }
                return left.withData(results);
            };
            return KernelCall.of(arguments.type(0), kernel, arguments.all());
        });
    }

    private static long bitCount(byte[] text, int from, int to) {
        long count = 0;
        for (int at = from; at < to; at++) {
            count += Integer.bitCount(text[at] & 0xFF);
        }
        return count;
    }
}
