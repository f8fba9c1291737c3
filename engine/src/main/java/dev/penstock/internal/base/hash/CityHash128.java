package dev.penstock.internal.base.hash;

import static dev.penstock.internal.base.hash.CityHash.K0;
import static dev.penstock.internal.base.hash.CityHash.K1;
import static dev.penstock.internal.base.hash.CityHash.K3;
import static dev.penstock.internal.base.hash.CityHash.combine;
import static dev.penstock.internal.base.hash.CityHash.shiftMix;
import static dev.penstock.internal.base.hash.CityHash.weak;
import static java.lang.Long.rotateRight;

import dev.penstock.internal.base.column.LittleEndianWords;
import dev.penstock.internal.base.hash.CityHash.Pair;

/**
 * CityHash128 version 1.0.2, the checksum of ClickHouse's compressed blocks. ClickHouse's Java client has the same
 * function, but takes three times as long (see docs/performance.md).
 */
public record CityHash128(long low, long high) {
    private static final int SEED_BYTES = 16;
    private static final int ROUND_BYTES = 128;

    /** The range must have at least eight bytes, as every compressed block does. */
    public static CityHash128 of(byte[] bytes, int from, int to) {
        if (to - from < SEED_BYTES) {
            return ofFew(
                    bytes,
                    to,
                    to,
                    LittleEndianWords.get(bytes, from) ^ ((to - from) * K0),
                    LittleEndianWords.get(bytes, to - 8) ^ K1);
        }
        long first = LittleEndianWords.get(bytes, from) ^ K3;
        long second = LittleEndianWords.get(bytes, from + 8);
        return to - from - SEED_BYTES < ROUND_BYTES
                ? ofFew(bytes, from + SEED_BYTES, to, first, second)
                : ofMany(bytes, from + SEED_BYTES, to, first, second);
    }

    private static CityHash128 ofFew(byte[] bytes, int from, int to, long firstSeed, long secondSeed) {
        int length = to - from;
        long a = firstSeed;
        long b = secondSeed;
        long c;
        long d;
        if (length <= 16) {
            a = shiftMix(a * K1) * K1;
            c = b * K1 + CityHash.upTo16(bytes, from, length);
            d = shiftMix(a + (length >= 8 ? LittleEndianWords.get(bytes, from) : c));
        } else {
            c = combine(LittleEndianWords.get(bytes, to - 8) + K1, a);
            d = combine(b + length, c + LittleEndianWords.get(bytes, to - 16));
            a += d;
            for (int at = from; at + 16 < to; at += 16) {
                a = (a ^ (shiftMix(LittleEndianWords.get(bytes, at) * K1) * K1)) * K1;
                b ^= a;
                c = (c ^ (shiftMix(LittleEndianWords.get(bytes, at + 8) * K1) * K1)) * K1;
                d ^= c;
            }
        }
        a = combine(a, c);
        b = combine(d, b);
        return new CityHash128(a ^ b, combine(b, a));
    }

    private static CityHash128 ofMany(byte[] bytes, int from, int to, long firstSeed, long secondSeed) {
        long x = firstSeed;
        long y = secondSeed;
        long z = (to - from) * K1;
        long start = rotateRight(y ^ K1, 49) * K1 + LittleEndianWords.get(bytes, from);
        Pair v = new Pair(start, rotateRight(start, 42) * K1 + LittleEndianWords.get(bytes, from + 8));
        Pair w = new Pair(
                rotateRight(y + z, 35) * K1 + x, rotateRight(x + LittleEndianWords.get(bytes, from + 88), 53) * K1);
        int tail = to - (to - from) % ROUND_BYTES;
        for (int at = from; at < tail; at += ROUND_BYTES / 2) {
            long mixed = (rotateRight(x + y + v.first() + LittleEndianWords.get(bytes, at + 16), 37) * K1) ^ w.second();
            y = (rotateRight(y + v.second() + LittleEndianWords.get(bytes, at + 48), 42) * K1) ^ v.first();
            x = rotateRight(z ^ w.first(), 33);
            z = mixed;
            v = weak(bytes, at, v.second() * K1, z + w.first());
            w = weak(bytes, at + 32, x + w.second(), y);
        }
        y += rotateRight(w.first(), 37) * K0 + z;
        x += rotateRight(v.first() + z, 49) * K0;
        long sum = w.first();
        for (int end = to; end > tail; end -= 32) {
            y = rotateRight(y - x, 42) * K0 + v.second();
            sum += LittleEndianWords.get(bytes, end - 16);
            x = rotateRight(x, 49) * K0 + sum;
            sum += v.first();
            v = weak(bytes, end - 32, v.first(), v.second());
        }
        x = combine(x, v.first());
        y = combine(y, sum);
        return new CityHash128(combine(x + v.second(), w.second()) + y, combine(x + w.second(), y + v.second()));
    }
}
