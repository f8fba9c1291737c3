package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import java.util.Arrays;

/** Parquet's RLE/bit-packing hybrid encoding, used for levels and dictionary indexes. */
final class RunLengthEncoding {
    private static final int GROUP = 8;
    private static final int SHORTEST_RUN = 32;

    private RunLengthEncoding() {}

    static void write(long[] values, int count, int widthBits, BinaryOutput sink) {
        int packedFrom = 0;
        for (int at = 0; at < count; ) {
            int end = at + 1;
            while (end < count && values[end] == values[at]) {
                end++;
            }
            if (end - at < SHORTEST_RUN) {
                at += GROUP;
                continue;
            }
            writeGroups(values, packedFrom, at, widthBits, sink);
            sink.varint((long) (end - at) << 1);
            sink.littleEndian(values[at], bytesFor(widthBits));
            at = end;
            packedFrom = end;
        }
        writeGroups(values, packedFrom, count, widthBits, sink);
    }

    private static void writeGroups(long[] values, int from, int to, int widthBits, BinaryOutput sink) {
        if (from < to) {
            int groups = (to - from + GROUP - 1) / GROUP;
            sink.varint((long) groups << 1 | 1);
            BitPacking.write(values, from, to, groups * GROUP, widthBits, sink);
        }
    }

    static long[] read(BinaryInput source, int count, int widthBits) {
        long[] values = new long[count];
        for (int at = 0; at < count; ) {
            long header = source.varint();
            int length = (int) (header >>> 1) * ((header & 1) == 0 ? 1 : GROUP);
            if (length <= 0) {
                throw new IllegalStateException("A run has no values");
            }
            if ((header & 1) == 0) {
                Arrays.fill(values, at, at + length, source.littleEndian(bytesFor(widthBits)));
            } else {
                BitPacking.read(source, values, at, Math.min(count, at + length), length, widthBits);
            }
            at += length;
        }
        return values;
    }

    private static int bytesFor(int bits) {
        return (bits + Byte.SIZE - 1) / Byte.SIZE;
    }
}
