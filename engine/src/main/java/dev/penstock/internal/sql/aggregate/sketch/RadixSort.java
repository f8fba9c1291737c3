package dev.penstock.internal.sql.aggregate.sketch;

/** A stable sort of numbers by their high 32 bits. The JDK has no stable sort of primitives by a part of each. */
final class RadixSort {
    /** Below this many, inserting each in its place costs less than counting. */
    private static final int FEWEST_COUNTED = 64;

    private static final int BUCKETS = 1 << Byte.SIZE;
    private static final int PASSES = Integer.BYTES;

    private RadixSort() {}

    /** The high half counts as a signed number. */
    static void byHighHalf(long[] numbers, int count) {
        if (count < FEWEST_COUNTED) {
            byInsertion(numbers, count);
            return;
        }
        int[] counts = new int[PASSES * BUCKETS];
        for (int i = 0; i < count; i++) {
            long number = numbers[i];
            counts[bucket(number, 0)]++;
            counts[bucket(number, 1)]++;
            counts[bucket(number, 2)]++;
            counts[bucket(number, 3)]++;
        }
        long[] spare = new long[count];
        for (int pass = 0; pass < PASSES; pass += 2) {
            distribute(numbers, spare, count, counts, pass);
            distribute(spare, numbers, count, counts, pass + 1);
        }
    }

    /** Turns the pass's counts into the places where its buckets start, and moves each number to its place. */
    private static void distribute(long[] source, long[] target, int count, int[] counts, int pass) {
        int start = 0;
        for (int bucket = pass * BUCKETS; bucket < (pass + 1) * BUCKETS; bucket++) {
            int size = counts[bucket];
            counts[bucket] = start;
            start += size;
        }
        for (int i = 0; i < count; i++) {
            target[counts[bucket(source[i], pass)]++] = source[i];
        }
    }

    private static int bucket(long number, int pass) {
        return pass * BUCKETS
                + ((int) ((number ^ Long.MIN_VALUE) >>> (Integer.SIZE + pass * Byte.SIZE)) & (BUCKETS - 1));
    }

    private static void byInsertion(long[] numbers, int count) {
        for (int i = 1; i < count; i++) {
            long number = numbers[i];
            int at = i;
            for (; at > 0 && numbers[at - 1] >> Integer.SIZE > number >> Integer.SIZE; at--) {
                numbers[at] = numbers[at - 1];
            }
            numbers[at] = number;
        }
    }
}
