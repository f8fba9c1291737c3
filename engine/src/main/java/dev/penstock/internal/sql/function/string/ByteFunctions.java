package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.INT8;
import static dev.penstock.internal.base.type.IntegerType.UINT16;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.internal.sql.function.string.StringTerms.UNSIGNED;

import com.google.common.math.DoubleMath;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Compares ranges of the bytes of strings, and measures how varied the bytes of a string are. */
public final class ByteFunctions {
    private static final int BYTE_VALUES = 1 << Byte.SIZE;

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("compareSubstrings")
                    .takes(TEXT, TEXT, UNSIGNED, UNSIGNED, UNSIGNED)
                    .with(PROPAGATES_NULLS)
                    .by(ByteFunctions::compare),
            scalar("stringBytesUniq").takes(PLAIN_STRING).kernel(UINT16, ByteFunctions::distinctCounts),
            scalar("stringBytesEntropy").takes(PLAIN_STRING).kernel(FLOAT64, ByteFunctions::entropies));

    private ByteFunctions() {}

    /** As in ClickHouse, bytes count as signed, and zeros beyond the end of the shorter range do not count. */
    private static Term compare(Arguments arguments) {
        long leftOffset = arguments.constantLong(2);
        long rightOffset = arguments.constantLong(3);
        long length = arguments.constantLong(4);
        ColumnKernel kernel = input -> {
            BytesColumn left = input.strings(0);
            BytesColumn right = input.strings(1);
            return LongColumn.of(input.rowCount(), row -> {
                int leftFrom = advanced(left.start(row), leftOffset, left.end(row));
                int rightFrom = advanced(right.start(row), rightOffset, right.end(row));
                int leftTo = advanced(leftFrom, length, left.end(row));
                int rightTo = advanced(rightFrom, length, right.end(row));
                int order = 0;
                for (int i = leftFrom, j = rightFrom; order == 0 && (i < leftTo || j < rightTo); i++, j++) {
                    order = i >= leftTo
                            ? -(right.data()[j] & 0xFF)
                            : j >= rightTo ? left.data()[i] & 0xFF : left.data()[i] - right.data()[j];
                }
                return Integer.signum(order);
            });
        };
        return Terms.kernel(INT8, kernel, arguments.get(0), arguments.get(1));
    }

    private static int advanced(int from, long unsignedCount, int end) {
        return unsignedCount < 0 || unsignedCount > end - from ? end : from + (int) unsignedCount;
    }

    private static Column distinctCounts(KernelInput input) {
        BytesColumn texts = input.strings(0);
        BitSet seen = new BitSet(BYTE_VALUES);
        return LongColumn.of(texts.size(), row -> {
            seen.clear();
            for (int at = texts.start(row); at < texts.end(row); at++) {
                seen.set(texts.data()[at] & 0xFF);
            }
            return seen.cardinality();
        });
    }

    /** Shannon's entropy, in bits. */
    private static Column entropies(KernelInput input) {
        BytesColumn texts = input.strings(0);
        int[] counts = new int[BYTE_VALUES];
        return DoubleColumn.of(texts.size(), row -> {
            Arrays.fill(counts, 0);
            for (int at = texts.start(row); at < texts.end(row); at++) {
                counts[texts.data()[at] & 0xFF]++;
            }
            double entropy = 0;
            for (int count : counts) {
                if (count > 0) {
                    double share = (double) count / texts.length(row);
                    entropy -= share * DoubleMath.log2(share);
                }
            }
            return entropy;
        });
    }
}
