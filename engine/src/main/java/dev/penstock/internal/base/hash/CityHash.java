package dev.penstock.internal.base.hash;

import static java.lang.Long.rotateRight;

import dev.penstock.internal.base.column.LittleEndianWords;

/**
 * CityHash64 version 1.0.2, the version that ClickHouse uses. Later versions give other results, and ClickHouse's Java
 * client exposes only the 128-bit hash.
 */
public final class CityHash {
    static final long K0 = 0xc3a5c85c97cb3127L;
    static final long K1 = 0xb492b66fbe98f273L;
    static final long K2 = 0x9ae16a3b2f90404fL;
    static final long K3 = 0xc949d7c7509e6557L;
    private static final long MULTIPLIER = 0x9ddfea08eb382d69L;
    private static final int BLOCK = 64;

    record Pair(long first, long second) {}

    private CityHash() {}

    public static long of(byte[] bytes, int from, int to) {
        int length = to - from;
        if (length <= 32) {
            return length <= 16 ? upTo16(bytes, from, length) : upTo32(bytes, from, length);
        }
        return length <= BLOCK ? upTo64(bytes, from, length) : ofBlocks(bytes, from, length);
    }

    /** Makes one hash of two. */
    public static long combine(long low, long high) {
        long mixed = shiftMix((low ^ high) * MULTIPLIER);
        return shiftMix((high ^ mixed) * MULTIPLIER) * MULTIPLIER;
    }

    /** The same as FarmHash does it, with one more round. */
    public static long fingerprint(long low, long high) {
        long mixed = (high ^ shiftMix((low ^ high) * MULTIPLIER)) * MULTIPLIER;
        mixed = (mixed ^ (mixed >>> 44)) * MULTIPLIER;
        return (mixed ^ (mixed >>> 41)) * MULTIPLIER;
    }

    static long upTo16(byte[] bytes, int from, int length) {
        if (length > 8) {
            long last = LittleEndianWords.get(bytes, from + length - 8);
            return combine(LittleEndianWords.get(bytes, from), rotateRight(last + length, length)) ^ last;
        }
        if (length >= 4) {
            return combine(
                    length + (NumberHashing.read(bytes, from, 4) << 3),
                    NumberHashing.read(bytes, from + length - 4, 4));
        }
        if (length == 0) {
            return K2;
        }
        long head = NumberHashing.read(bytes, from, 1) + (NumberHashing.read(bytes, from + length / 2, 1) << 8);
        long tail = length + (NumberHashing.read(bytes, from + length - 1, 1) << 2);
        return shiftMix((head * K2) ^ (tail * K3)) * K2;
    }

    private static long upTo32(byte[] bytes, int from, int length) {
        long a = LittleEndianWords.get(bytes, from) * K1;
        long b = LittleEndianWords.get(bytes, from + 8);
        long c = LittleEndianWords.get(bytes, from + length - 8) * K2;
        long d = LittleEndianWords.get(bytes, from + length - 16) * K0;
        return combine(rotateRight(a - b, 43) + rotateRight(c, 30) + d, a + rotateRight(b ^ K3, 20) - c + length);
    }

    private static long upTo64(byte[] bytes, int from, int length) {
        long nearEnd = LittleEndianWords.get(bytes, from + length - 16);
        Pair head = half(bytes, from + 8, LittleEndianWords.get(bytes, from) + (length + nearEnd) * K0);
        Pair tail = half(
                bytes,
                from + length - 24,
                LittleEndianWords.get(bytes, from + 16) + LittleEndianWords.get(bytes, from + length - 32));
        long mixed = shiftMix((head.first + tail.second) * K2 + (tail.first + head.second) * K0);
        return shiftMix(mixed * K0 + head.second) * K2;
    }

    private static Pair half(byte[] bytes, int at, long seed) {
        long once = seed + LittleEndianWords.get(bytes, at);
        long twice = once + LittleEndianWords.get(bytes, at + 8);
        long last = LittleEndianWords.get(bytes, at + 16);
        return new Pair(
                twice + last,
                rotateRight(seed + last, 52) + rotateRight(twice, 31) + rotateRight(seed, 37) + rotateRight(once, 7));
    }

    private static long ofBlocks(byte[] bytes, int from, int length) {
        long y = LittleEndianWords.get(bytes, from + length - 16) ^ K1;
        Pair v = weak(bytes, from + length - BLOCK, length, y);
        Pair w = weak(bytes, from + length - 32, length * K1, K0);
        long z = (LittleEndianWords.get(bytes, from + length - 56) ^ K0) + shiftMix(v.second) * K1;
        long x = rotateRight(z + LittleEndianWords.get(bytes, from), 39) * K1;
        y = rotateRight(y, 33) * K1;
        for (int at = from; at + BLOCK < from + length; at += BLOCK) {
            long mixed = (rotateRight(x + y + v.first + LittleEndianWords.get(bytes, at + 16), 37) * K1) ^ w.second;
            y = (rotateRight(y + v.second + LittleEndianWords.get(bytes, at + 48), 42) * K1) ^ v.first;
            x = rotateRight(z ^ w.first, 33);
            z = mixed;
            v = weak(bytes, at, v.second * K1, z + w.first);
            w = weak(bytes, at + 32, x + w.second, y);
        }
        return combine(combine(v.first, w.first) + shiftMix(y) * K1 + z, combine(v.second, w.second) + x);
    }

    static Pair weak(byte[] bytes, int at, long firstSeed, long secondSeed) {
        long start = firstSeed + LittleEndianWords.get(bytes, at);
        long sum = start + LittleEndianWords.get(bytes, at + 8) + LittleEndianWords.get(bytes, at + 16);
        long last = LittleEndianWords.get(bytes, at + 24);
        return new Pair(sum + last, rotateRight(secondSeed + start + last, 21) + rotateRight(sum, 44) + start);
    }

    static long shiftMix(long value) {
        return value ^ (value >>> 47);
    }
}
