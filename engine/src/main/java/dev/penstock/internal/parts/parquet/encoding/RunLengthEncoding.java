package dev.penstock.internal.parts.parquet.encoding;

import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import java.util.Arrays;

/** Parquet's RLE/bit-packing hybrid encoding, used for levels and dictionary indexes. */
public final class RunLengthEncoding {
    private static final int GROUP = 8;
    private static final int SHORTEST_RUN = 32;

    private RunLengthEncoding() {}

    public static void write(long[] values, int count, int widthBits, BinaryOutput sink) {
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

    public static int[] read(BinaryInput source, int count, int widthBits) {
        int[] values = new int[count];
        for (int at = 0; at < count; ) {
            long header = source.varint();
            int length = runLength(header);
            if (isPacked(header)) {
                BitPacking.read(source, values, at, Math.min(count, at + length), length, widthBits);
            } else {
                Arrays.fill(values, at, at + length, (int) source.littleEndian(bytesFor(widthBits)));
            }
            at += length;
        }
        return values;
    }

    /** Values of one bit, which stay packed. The lowest bit of a word comes first, and those after the count mean nothing. */
    public static long[] readBits(BinaryInput source, int count) {
        long[] words = new long[count / Long.SIZE + 2];
        for (int at = 0; at < count; ) {
            long header = source.varint();
            int end = at + runLength(header);
            int packed = isPacked(header) ? source.skip((end - at) / Byte.SIZE) : -1;
            long repeated = isPacked(header) ? 0 : -source.littleEndian(1);
            for (int bit = at; bit < end; bit += Long.SIZE) {
                long word =
                        packed < 0 ? repeated : LittleEndianWords.get(source.bytes(), packed + (bit - at) / Byte.SIZE);
                word &= -1L >>> Math.max(0, Long.SIZE - (end - bit));
                words[bit / Long.SIZE] |= word << bit;
                words[bit / Long.SIZE + 1] |= word >>> 1 >>> (Long.SIZE - 1 - bit % Long.SIZE);
            }
            at = end;
        }
        return words;
    }

    private static boolean isPacked(long header) {
        return (header & 1) == 1;
    }

    private static int runLength(long header) {
        int length = (int) (header >>> 1) * (isPacked(header) ? GROUP : 1);
        if (length <= 0) {
            throw new IllegalStateException("A run has no values");
        }
        return length;
    }

    private static int bytesFor(int bits) {
        return (bits + Byte.SIZE - 1) / Byte.SIZE;
    }
}
