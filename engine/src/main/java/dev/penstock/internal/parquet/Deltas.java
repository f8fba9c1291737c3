package dev.penstock.internal.parquet;

import dev.penstock.internal.column.LongColumn;
import java.util.Arrays;

/** Parquet's DELTA_BINARY_PACKED encoding. For a 32-bit ("narrow") column the differences wrap at 32 bits. */
final class Deltas {
    private static final int GROUP = 64;
    private static final int GROUPS_IN_BLOCK = 4;
    private static final int BLOCK = GROUP * GROUPS_IN_BLOCK;

    private Deltas() {}

    static void write(LongColumn values, boolean narrow, Sink sink) {
        int count = values.size();
        int unused = narrow ? Integer.SIZE : 0;
        sink.writeVariable(BLOCK);
        sink.writeVariable(GROUPS_IN_BLOCK);
        sink.writeVariable(count);
        sink.writeSigned(count == 0 ? 0 : values.getLong(0) << unused >> unused);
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

    private static void writeBlock(long[] deltas, int size, long least, Sink sink) {
        sink.writeSigned(least);
        int widthsAt = sink.size();
        sink.writeFixed(0, GROUPS_IN_BLOCK);
        for (int from = 0; from < size; from += GROUP) {
            int to = Math.min(size, from + GROUP);
            long allBits = 0;
            for (int i = from; i < to; i++) {
                deltas[i] -= least;
                allBits |= deltas[i];
            }
            sink.array()[widthsAt + from / GROUP] = (byte) Sink.bitsFor(allBits);
            sink.writePacked(deltas, from, to, GROUP, Sink.bitsFor(allBits));
        }
    }

    /** Of a narrow number, only the lower 32 bits are right. */
    static long[] read(Source source) {
        if (source.readVariable() != BLOCK || source.readVariable() != GROUPS_IN_BLOCK) {
            throw new IllegalStateException("A page has blocks of another size");
        }
        long[] values = new long[Math.toIntExact(source.readVariable())];
        long value = source.readSigned();
        Arrays.fill(values, 0, Math.min(1, values.length), value);
        for (int first = 1; first < values.length; first += BLOCK) {
            int end = Math.min(values.length, first + BLOCK);
            long least = source.readSigned();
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
