package dev.penstock.internal.parts.parquet.encoding;

import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import java.util.Arrays;

/** Parquet's DELTA_BINARY_PACKED encoding. For a 32-bit ("narrow") column the differences wrap at 32 bits. */
public final class DeltaEncoding {
    private static final int GROUP = 64;
    private static final int GROUPS_IN_BLOCK = 4;
    private static final int BLOCK = GROUP * GROUPS_IN_BLOCK;

    private DeltaEncoding() {}

    static void write(LongColumn values, boolean narrow, BinaryOutput sink) {
        int count = values.size();
        int unused = narrow ? Integer.SIZE : 0;
        sink.varint(BLOCK);
        sink.varint(GROUPS_IN_BLOCK);
        sink.varint(count);
        sink.zigzag(count == 0 ? 0 : values.getLong(0) << unused >> unused);
        long[] deltas = new long[BLOCK];
        for (int first = 1; first < count; first += BLOCK) {
            int size = Math.min(BLOCK, count - first);
            long least = Long.MAX_VALUE;
            for (int i = 0; i < size; i++) {
                deltas[i] = (values.getLong(first + i) - values.getLong(first + i - 1)) << unused >> unused;
                least = Math.min(least, deltas[i]);
            }
            writeBlock(deltas, size, least, sink);
        }
    }

    private static void writeBlock(long[] deltas, int size, long least, BinaryOutput sink) {
        sink.zigzag(least);
        int widthsAt = sink.size();
        sink.littleEndian(0, GROUPS_IN_BLOCK);
        for (int from = 0; from < size; from += GROUP) {
            int to = Math.min(size, from + GROUP);
            long allBits = 0;
            for (int i = from; i < to; i++) {
                deltas[i] -= least;
                allBits |= deltas[i];
            }
            sink.bytes()[widthsAt + from / GROUP] = (byte) BitPacking.bitsFor(allBits);
            BitPacking.write(deltas, from, to, GROUP, BitPacking.bitsFor(allBits), sink);
        }
    }

    /** Of a narrow number, only the lower 32 bits are right. */
    public static long[] read(BinaryInput source) {
        if (source.varint() != BLOCK || source.varint() != GROUPS_IN_BLOCK) {
            throw new IllegalStateException("A page has blocks of another size");
        }
        long[] values = new long[Math.toIntExact(source.varint())];
        long value = source.zigzag();
        Arrays.fill(values, 0, Math.min(1, values.length), value);
        for (int first = 1; first < values.length; first += BLOCK) {
            int end = Math.min(values.length, first + BLOCK);
            long least = source.zigzag();
            int widthsAt = source.skip(GROUPS_IN_BLOCK);
            for (int from = first; from < end; from += GROUP) {
                BitPacking.read(source, values, from, Math.min(end, from + GROUP), GROUP, source.bytes()[widthsAt++]);
            }
            for (int i = first; i < end; i++) {
                value += least + values[i];
                values[i] = value;
            }
        }
        return values;
    }
}
