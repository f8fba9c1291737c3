package dev.penstock.internal.table.index;

import java.io.IOException;

/**
 * The stored form of a blocked Bloom filter. All the bits of a hash lie in one block of 64 bytes, which ends with its own checksum.
 * So a query reads and checks only that block, and filters need no cache.
 *
 * @param rate the share of absent values that the filter takes for present
 */
record BloomFilter(double rate) {
    private static final int BLOCK_BYTES = 64;
    private static final int BLOCK_BITS = (BLOCK_BYTES - IndexByteRange.CHECKSUM_BYTES) * Byte.SIZE;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** How many bits each hash sets. */
    int probes() {
        return (int) Math.max(1, Math.round(-StrictMath.log(rate) / StrictMath.log(2)));
    }

    byte[] of(HashSet64 hashes) {
        int probes = probes();
        // Blocks fill unevenly, which costs more room the lower the rate is.
        double bitsEach = -Math.log(rate) / (Math.log(2) * Math.log(2)) * (1 + probes / 80.0);
        int blocks = 1 + (int) (hashes.size() * bitsEach / BLOCK_BITS);
        byte[] filter = new byte[blocks * BLOCK_BYTES];
        hashes.forEach(hash -> {
            int block = scaled(hash, blocks) * BLOCK_BYTES;
            long state = hash;
            for (int i = 0; i < probes; i++) {
                state *= GOLDEN_RATIO;
                int bit = scaled(state, BLOCK_BITS);
                filter[block + (bit >> 3)] |= (byte) (1 << (bit & 7));
            }
        });
        for (int block = 0; block < filter.length; block += BLOCK_BYTES) {
            IndexByteRange.seal(filter, block, block + BLOCK_BYTES);
        }
        return filter;
    }

    static boolean mayContain(IndexByteRange filter, int probes, long hash) throws IOException {
        int start = scaled(hash, filter.length() / BLOCK_BYTES) * BLOCK_BYTES;
        byte[] block = filter.read(start, start + BLOCK_BYTES);
        long state = hash;
        for (int i = 0; i < probes && block != null; i++) {
            state *= GOLDEN_RATIO;
            int bit = scaled(state, BLOCK_BITS);
            if ((block[bit >> 3] & 1 << (bit & 7)) == 0) {
                return false;
            }
        }
        return true;
    }

    /** A number below the bound, from the high half of a hash. */
    private static int scaled(long hash, int bound) {
        return (int) (((hash >>> Integer.SIZE) * bound) >>> Integer.SIZE);
    }
}
