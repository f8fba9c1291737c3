package dev.penstock.internal.base.hash;

import static java.lang.Long.rotateLeft;

import dev.penstock.internal.base.column.LittleEndianWords;

/**
 * SipHash-2-4, with a zero key unless one is given. ClickHouse's {@code sipHash128} is made from the internal state, which Guava's
 * implementation does not expose.
 */
public final class SipHash {
    private long v0 = 0x736f6d6570736575L;
    private long v1 = 0x646f72616e646f6dL;
    private long v2 = 0x6c7967656e657261L;
    private long v3 = 0x7465646279746573L;

    private SipHash(long firstKey, long secondKey) {
        v0 ^= firstKey;
        v1 ^= secondKey;
        v2 ^= firstKey;
        v3 ^= secondKey;
    }

    public static long of(byte[] bytes, int from, int to) {
        return keyed(0, 0, bytes, from, to);
    }

    public static long keyed(long firstKey, long secondKey, byte[] bytes, int from, int to) {
        SipHash state = new SipHash(firstKey, secondKey);
        state.absorbAll(bytes, from, to, 0xFF);
        return state.v0 ^ state.v1 ^ state.v2 ^ state.v3;
    }

    /** Puts the two words of the hash into an array. */
    public static void of128Bits(byte[] bytes, int from, int to, long[] hashes, int at) {
        keyed128Bits(0, 0, bytes, from, to, hashes, at);
    }

    public static void keyed128Bits(
            long firstKey, long secondKey, byte[] bytes, int from, int to, long[] hashes, int at) {
        SipHash state = new SipHash(firstKey, secondKey);
        state.absorbAll(bytes, from, to, 0xFF);
        hashes[at] = state.v0 ^ state.v1;
        hashes[at + 1] = state.v2 ^ state.v3;
    }

    /** The 128 bits that the algorithm's authors define, which differ from ClickHouse's own. */
    public static void reference128Bits(
            long firstKey, long secondKey, byte[] bytes, int from, int to, long[] hashes, int at) {
        SipHash state = new SipHash(firstKey, secondKey);
        state.v1 ^= 0xEE;
        state.absorbAll(bytes, from, to, 0xEE);
        hashes[at] = state.v0 ^ state.v1 ^ state.v2 ^ state.v3;
        state.v1 ^= 0xDD;
        state.rounds(4);
        hashes[at + 1] = state.v0 ^ state.v1 ^ state.v2 ^ state.v3;
    }

    private void absorbAll(byte[] bytes, int from, int to, int endMark) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            absorb(LittleEndianWords.get(bytes, at));
        }
        absorb(NumberHashing.read(bytes, at, to - at) | (long) (to - from) << 56);
        v2 ^= endMark;
        rounds(4);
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
