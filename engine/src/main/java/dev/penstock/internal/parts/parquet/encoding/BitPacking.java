package dev.penstock.internal.parts.parquet.encoding;

import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import java.util.Arrays;

/** Numbers of a few bits each, side by side, as Parquet's encodings store them. */
public final class BitPacking {
    /** A page's array must reach so far beyond its data, since numbers are read as whole words. */
    public static final int PADDING_BYTES = 2 * Long.BYTES;

    private BitPacking() {}

    /** The lowest bit comes first. Zeros fill the values up to the padded count, which is a multiple of eight. */
    static void write(long[] values, int from, int to, int paddedCount, int widthBits, BinaryOutput sink) {
        int at = sink.skip(paddedCount / Byte.SIZE * widthBits);
        byte[] target = sink.bytes();
        long word = 0;
        int used = 0;
        for (int i = from; i < to; i++) {
            word |= values[i] << used;
            used += widthBits;
            if (used >= Long.SIZE) {
                LittleEndianWords.set(target, at, word);
                at += Long.BYTES;
                used -= Long.SIZE;
                word = used == 0 ? 0 : values[i] >>> (widthBits - used);
            }
        }
        Arrays.fill(target, at, sink.size(), (byte) 0);
        LittleEndianWords.set(target, at, word);
    }

    public static int bitsFor(long unsigned) {
        return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
    }

    /** For numbers of up to 31 bits. Four of up to 14 bits, as nearly all levels and indexes are, come from one word. */
    static void read(BinaryInput source, int[] values, int from, int to, int paddedCount, int widthBits) {
        long bit = (long) Byte.SIZE * source.skip((long) paddedCount / Byte.SIZE * widthBits);
        byte[] bytes = source.bytes();
        int mask = (1 << widthBits) - 1;
        int i = from;
        for (; i < to - 3 && 4 * widthBits <= Long.SIZE - Byte.SIZE; i += 4, bit += 4L * widthBits) {
            long word = LittleEndianWords.get(bytes, (int) (bit >>> 3)) >>> (bit & 7);
            values[i] = (int) word & mask;
            values[i + 1] = (int) (word >>> widthBits) & mask;
            values[i + 2] = (int) (word >>> (2 * widthBits)) & mask;
            values[i + 3] = (int) (word >>> (3 * widthBits)) & mask;
        }
        for (; i < to; i++, bit += widthBits) {
            values[i] = (int) (LittleEndianWords.get(bytes, (int) (bit >>> 3)) >>> (bit & 7)) & mask;
        }
    }

    static void read(BinaryInput source, long[] values, int from, int to, int paddedCount, int widthBits) {
        long bit = (long) Byte.SIZE * source.skip((long) paddedCount / Byte.SIZE * widthBits);
        byte[] bytes = source.bytes();
        long mask = widthBits == 0 ? 0 : -1L >>> (Long.SIZE - widthBits);
        for (int i = from; i < to; i++, bit += widthBits) {
            int at = (int) (bit >>> 3);
            int shift = (int) bit & 7;
            long value = LittleEndianWords.get(bytes, at) >>> shift;
            if (widthBits > Long.SIZE - Byte.SIZE && shift > 0) {
                value |= (long) bytes[at + Long.BYTES] << (Long.SIZE - shift);
            }
            values[i] = value & mask;
        }
    }
}
