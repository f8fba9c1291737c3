package dev.penstock.internal.base.hash;

import static dev.penstock.internal.base.type.IntegerType.UINT32;

import dev.penstock.internal.base.column.LittleEndianWords;

/** Numbers as little-endian bytes, and ClickHouse's hashes of a single number. */
public final class NumberHashing {
    private NumberHashing() {}

    /** An unsigned number of at most eight bytes. */
    public static long read(byte[] bytes, int from, int length) {
        if (length < Long.BYTES && from <= bytes.length - Long.BYTES) {
            return LittleEndianWords.get(bytes, from) & ((1L << (Byte.SIZE * length)) - 1);
        }
        long value = 0;
        for (int i = length - 1; i >= 0; i--) {
            value = value << Byte.SIZE | (bytes[from + i] & 0xFF);
        }
        return value;
    }

    public static byte[] bytes(long... words) {
        byte[] bytes = new byte[words.length * Long.BYTES];
        for (int i = 0; i < words.length; i++) {
            LittleEndianWords.set(bytes, i * Long.BYTES, words[i]);
        }
        return bytes;
    }

    public static long intHash64(long number) {
        return mix64(number ^ 0x4CF2D2BAAE6DA887L);
    }

    /** {@link #intHash64} without its salt, as the sketches use it. */
    public static long mix64(long number) {
        long mixed = (number ^ (number >>> 33)) * 0xff51afd7ed558ccdL;
        mixed = (mixed ^ (mixed >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return mixed ^ (mixed >>> 33);
    }

    public static long intHash32(long number) {
        return mix32(number ^ 0x75D9543DE018BF45L);
    }

    /** {@link #intHash32} without its salt, as the sketches use it. */
    public static long mix32(long number) {
        long mixed = ~number + (number << 18);
        mixed = (mixed ^ Long.rotateRight(mixed, 31)) * 21;
        mixed = (mixed ^ Long.rotateRight(mixed, 11)) * 65;
        return UINT32.wrap(mixed ^ Long.rotateRight(mixed, 22));
    }
}
