package dev.penstock.internal.sql.aggregate.sketch;

/** A stable sort of numbers by their high 32 bits. The JDK has no stable sort of primitives by a part of each. */
final class RadixSort {
    /** Below this many, inserting each in its place costs less than counting. */
    private static final int FEWEST_COUNTED = 64;

    private static final int BUCKETS = 1 << Byte.SIZE;

    private RadixSort() {}

    /** The high half counts as a signed number. */
    static void byHighHalf(long[] numbers, int count) {
        if (count < FEWEST_COUNTED) {
            byInsertion(numbers, count);
            return;
        }
        long[] spare = new long[count];
        pass(numbers, spare, count, 32);
        pass(spare, numbers, count, 40);
        pass(numbers, spare, count, 48);
        pass(spare, numbers, count, 56);
    }

    private static void pass(long[] source, long[] target, int count, int shift) {
        int[] starts = new int[BUCKETS + 1];
        for (int i = 0; i < count; i++) {
            starts[bucket(source[i], shift) + 1]++;
        }
        for (int bucket = 1; bucket < BUCKETS; bucket++) {
            starts[bucket] += starts[bucket - 1];
        }
        for (int i = 0; i < count; i++) {
            target[starts[bucket(source[i], shift)]++] = source[i];
        }
    }

    private static int bucket(long number, int shift) {
        return (int) ((number ^ Long.MIN_VALUE) >>> shift) & (BUCKETS - 1);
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
