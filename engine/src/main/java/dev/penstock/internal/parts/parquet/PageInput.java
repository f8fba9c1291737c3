package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.LittleEndianWords;

/** Reads fixed-width, varint and bit-packed numbers from a Parquet page that a {@link PageOutput} wrote. */
final class PageInput {
    /** The array reaches so far beyond the data, since numbers are read as whole words. */
    static final int PADDING_BYTES = 2 * Long.BYTES;

    private final byte[] bytes;
    private int position;

    PageInput(byte[] bytes) {
        this.bytes = bytes;
    }

    byte[] array() {
        return bytes;
    }

    /** Passes over some bytes, and returns where they start. */
    int take(int length) {
        position += length;
        return position - length;
    }

    /** With the sign of its highest bit. */
    long readFixed(int widthBytes) {
        int unused = Long.SIZE - Byte.SIZE * widthBytes;
        return LittleEndianWords.get(bytes, take(widthBytes)) << unused >> unused;
    }

    long readVarint() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    long readZigzag() {
        long value = readVarint();
        return value >>> 1 ^ -(value & 1);
    }

    void readPacked(long[] values, int from, int to, int paddedCount, int widthBits) {
        long bit = (long) Byte.SIZE * take(paddedCount / Byte.SIZE * widthBits);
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
