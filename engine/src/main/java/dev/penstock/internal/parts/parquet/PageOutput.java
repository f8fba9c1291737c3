package dev.penstock.internal.parts.parquet;

import dev.penstock.internal.base.column.LittleEndianWords;
import java.io.OutputStream;
import java.util.Arrays;

/** A growing buffer for one Parquet page, which writes fixed-width, varint and bit-packed numbers. */
final class PageOutput extends OutputStream {
    private byte[] bytes = new byte[64];
    private int size;

    int size() {
        return size;
    }

    /** Not a copy. Writing may replace it. */
    byte[] array() {
        return bytes;
    }

    void clear() {
        size = 0;
    }

    /** A word always fits beyond the room that was asked for, so short numbers are written as whole words. */
    void reserve(int room) {
        long needed = (long) size + room + Long.BYTES;
        if (needed > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.toIntExact(needed + Math.min(needed / 2, 16 << 20)));
        }
    }

    @Override
    public void write(int value) {
        writeFixed(value, 1);
    }

    @Override
    public void write(byte[] source, int from, int length) {
        reserve(length);
        System.arraycopy(source, from, bytes, size, length);
        size += length;
    }

    void writeFixed(long value, int widthBytes) {
        reserve(widthBytes);
        LittleEndianWords.set(bytes, size, value);
        size += widthBytes;
    }

    void writeVarint(long value) {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            write((int) rest | 0x80);
        }
        write((int) rest);
    }

    void writeZigzag(long value) {
        writeVarint(value << 1 ^ value >> (Long.SIZE - 1));
    }

    /** The lowest bit comes first. Zeros fill the values up to the padded count, which is a multiple of eight. */
    void writePacked(long[] values, int from, int to, int paddedCount, int widthBits) {
        int length = paddedCount / Byte.SIZE * widthBits;
        reserve(length);
        byte[] target = bytes;
        int at = size;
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
        size += length;
        Arrays.fill(target, at, size, (byte) 0);
        LittleEndianWords.set(target, at, word);
    }

    static int bitsFor(long unsigned) {
        return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
    }
}
