package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.LongColumn;
import java.util.Arrays;

/** Parquet's DELTA_BINARY_PACKED encoding. For a 32-bit ("narrow") column the differences wrap at 32 bits. */
final class DeltaEncoding {
    private static final int GROUP = 64;
    private static final int GROUPS_IN_BLOCK = 4;
    private static final int BLOCK = GROUP * GROUPS_IN_BLOCK;

    private DeltaEncoding() {}

    static void write(LongColumn values, boolean narrow, PageOutput sink) {
        int count = values.size();
        int unused = narrow ? Integer.SIZE : 0;
        sink.writeVarint(BLOCK);
        sink.writeVarint(GROUPS_IN_BLOCK);
        sink.writeVarint(count);
        sink.writeZigzag(count == 0 ? 0 : values.getLong(0) << unused >> unused);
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

    private static void writeBlock(long[] deltas, int size, long least, PageOutput sink) {
        sink.writeZigzag(least);
        int widthsAt = sink.size();
        sink.writeFixed(0, GROUPS_IN_BLOCK);
        for (int from = 0; from < size; from += GROUP) {
            int to = Math.min(size, from + GROUP);
            long allBits = 0;
            for (int i = from; i < to; i++) {
                deltas[i] -= least;
                allBits |= deltas[i];
            }
            sink.array()[widthsAt + from / GROUP] = (byte) PageOutput.bitsFor(allBits);
            sink.writePacked(deltas, from, to, GROUP, PageOutput.bitsFor(allBits));
        }
    }

    /** Of a narrow number, only the lower 32 bits are right. */
    static long[] read(PageInput source) {
        if (source.readVarint() != BLOCK || source.readVarint() != GROUPS_IN_BLOCK) {
            throw new IllegalStateException("A page has blocks of another size");
        }
        long[] values = new long[Math.toIntExact(source.readVarint())];
        long value = source.readZigzag();
        Arrays.fill(values, 0, Math.min(1, values.length), value);
        for (int first = 1; first < values.length; first += BLOCK) {
            int end = Math.min(values.length, first + BLOCK);
            long least = source.readZigzag();
            int widthsAt = source.take(GROUPS_IN_BLOCK);
            for (int from = first; from < end; from += GROUP) {
                source.readPacked(values, from, Math.min(end, from + GROUP), GROUP, source.array()[widthsAt++]);
            }
            for (int i = first; i < end; i++) {
                value += least + values[i];
                values[i] = value;
            }
        }
        return values;
    }
}
