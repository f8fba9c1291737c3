package dev.penstock.internal.format.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.LittleEndianWords;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** A growing buffer to which the encoders of binary formats write numbers and strings. */
public final class BinaryOutput {
    private static final int LONGEST_VARINT = 10;

    private byte[] bytes = new byte[256];
    private int size;

    public byte[] bytes() {
        return bytes;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    public int size() {
        return size;
    }

    /** How many more bytes fit before the array is replaced by a larger one. */
    public int spareBytes() {
        return bytes.length - Long.BYTES - size;
    }

    public void truncate(int newSize) {
        size = newSize;
    }

    public void write(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
    }

    public void write(byte[] source) {
        write(source, 0, source.length);
    }

    public void write(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
    }

    public void littleEndian(long value, int width) {
        int at = skip(width);
        LittleEndianWords.set(bytes, at, value);
    }

    public void bigEndian(long value, int width) {
        for (int i = width - 1; i >= 0; i--) {
            write((int) (value >>> (Byte.SIZE * i)));
        }
    }

    public void varint(long value) {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            write((int) rest | 0x80);
        }
        write((int) rest);
    }

    /** Writes the text in UTF-8 after its length, as RowBinary and Native write a String. */
    public void string(String text) {
        byte[] encoded = text.getBytes(UTF_8);
        varint(encoded.length);
        write(encoded);
    }

    public void zigzag(long value) {
        varint((value << 1) ^ (value >> (Long.SIZE - 1)));
    }

    /** Puts a varint in front of what was written from a position on. */
    public void insertVarint(int at, long value) {
        int length = size - at;
        reserve(LONGEST_VARINT);
        varint(value);
        int width = size - at - length;
        System.arraycopy(bytes, at, bytes, at + width, length);
        size = at;
        varint(value);
        size += length;
    }

    public void drainTo(OutputStream output) throws IOException {
        output.write(bytes, 0, size);
        size = 0;
    }

    /** Counts some bytes as written, for the caller to fill, and returns where they start. */
    public int skip(int length) {
        reserve(length);
        size += length;
        return size - length;
    }

    /** A word always fits beyond the room that was asked for, so short numbers are written as whole words. */
    private void reserve(int more) {
        long needed = (long) size + more + Long.BYTES;
        if (needed > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.toIntExact(needed + Math.min(needed / 2, 16 << 20)));
        }
    }

    public void littleEndianDouble(double value) {
        littleEndian(Double.doubleToRawLongBits(value), Double.BYTES);
    }
}
