package dev.penstock.internal.sql.function.hash;

import static dev.penstock.internal.base.type.IntegerType.UINT32;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Numbers as little-endian bytes, and ClickHouse's hashes of a single number. */
final class NumberHashing {
    private NumberHashing() {}

    /** An unsigned number of at most eight bytes. */
    static long read(byte[] bytes, int from, int length) {
        long value = 0;
        for (int i = length - 1; i >= 0; i--) {
            value = value << Byte.SIZE | (bytes[from + i] & 0xFF);
        }
        return value;
    }

    static long read(byte[] bytes) {
        return read(bytes, 0, bytes.length);
    }

    /** Bytes beyond the eighth are zeros. */
    static byte[] bytes(long value, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < Math.min(length, Long.BYTES); i++) {
            bytes[i] = (byte) (value >>> (i * Byte.SIZE));
        }
        return bytes;
    }

    static byte[] pair(long first, long second) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(first)
                .putLong(second)
                .array();
    }

    static long intHash64(long number) {
        long mixed = number ^ 0x4CF2D2BAAE6DA887L;
        mixed = (mixed ^ (mixed >>> 33)) * 0xff51afd7ed558ccdL;
        mixed = (mixed ^ (mixed >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return mixed ^ (mixed >>> 33);
    }

    static long intHash32(long number) {
        long mixed = number ^ 0x75D9543DE018BF45L;
        mixed = ~mixed + (mixed << 18);
        mixed = (mixed ^ Long.rotateRight(mixed, 31)) * 21;
        mixed = (mixed ^ Long.rotateRight(mixed, 11)) * 65;
        return UINT32.wrap(mixed ^ Long.rotateRight(mixed, 22));
    }
}
