package dev.penstock.internal.sql.function.hash;

import static java.lang.Long.rotateLeft;

import dev.penstock.internal.base.column.LittleEndianWords;

/**
 * SipHash-2-4 with a zero key. ClickHouse's {@code sipHash128} is made from the internal state, which Guava's
 * implementation does not expose.
 */
final class SipHash {
    private long v0 = 0x736f6d6570736575L;
    private long v1 = 0x646f72616e646f6dL;
    private long v2 = 0x6c7967656e657261L;
    private long v3 = 0x7465646279746573L;

    SipHash(byte[] bytes) {
        int whole = bytes.length - bytes.length % Long.BYTES;
        for (int at = 0; at < whole; at += Long.BYTES) {
            absorb(LittleEndianWords.get(bytes, at));
        }
        absorb(NumberHashing.read(bytes, whole, bytes.length - whole) | (long) bytes.length << 56);
        v2 ^= 0xFF;
        rounds(4);
    }

    long toLong() {
        return v0 ^ v1 ^ v2 ^ v3;
    }

    byte[] toBytes() {
        return NumberHashing.pair(v0 ^ v1, v2 ^ v3);
    }

    private void absorb(long word) {
        v3 ^= word;
        rounds(2);
        v0 ^= word;
    }

    private void rounds(int count) {
        for (int i = 0; i < count; i++) {
            v0 += v1;
            v2 += v3;
            v1 = rotateLeft(v1, 13) ^ v0;
            v3 = rotateLeft(v3, 16) ^ v2;
            v0 = rotateLeft(v0, 32) + v3;
            v2 += v1;
            v1 = rotateLeft(v1, 17) ^ v2;
            v3 = rotateLeft(v3, 21) ^ v0;
            v2 = rotateLeft(v2, 32);
        }
    }
}
