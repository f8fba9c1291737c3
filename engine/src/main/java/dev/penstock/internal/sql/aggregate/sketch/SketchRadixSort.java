package dev.penstock.internal.sql.aggregate.sketch;

import com.google.common.math.IntMath;
import com.google.common.primitives.Longs;
import java.math.RoundingMode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Sorts numbers by counting their digits, which takes a fraction of the time of the JDK's sort. */
public final class SketchRadixSort {
    /** Below this many, inserting each in its place costs less than counting. */
    private static final int FEWEST_COUNTED = 64;

    private static final int BUCKETS = 1 << Byte.SIZE;
    private static final int PASSES = Integer.BYTES;

    private static final int WIDEST_DIGIT_BITS = 11;

    private SketchRadixSort() {}

    public static void sort(long[] numbers, int from, int to) {
        byFirstDigit(numbers, from, to, null);
    }

    /** Sorts only as far as is needed to put the right numbers at some indexes. */
    public static void select(long[] numbers, int[] indexes) {
        int[] sorted = indexes.clone();
        Arrays.sort(sorted);
        byFirstDigit(numbers, 0, numbers.length, sorted);
    }

    /** Turns the bits of a Float64 into a number that sorts as the float does, and back. */
    public static long flippedFloat(long bits) {
        return bits ^ (bits >> 63 >>> 1);
    }

    /** Spreads a range over buckets by the first bits in which its numbers differ, and sorts those that hold a wanted index. */
    private static void byFirstDigit(long[] numbers, int from, int to, int @Nullable [] wanted) {
        if (to - from < FEWEST_COUNTED) {
            Arrays.sort(numbers, from, to);
            return;
        }
        long[] copy = Arrays.copyOfRange(numbers, from, to);
        long least = Longs.min(copy);
        int differingBits = Long.SIZE - Long.numberOfLeadingZeros(Longs.max(copy) - least);
        int digitBits = Math.min(WIDEST_DIGIT_BITS, IntMath.log2(copy.length, RoundingMode.DOWN) - 1);
        int shift = Math.max(0, differingBits - digitBits);
        int[] ends = new int[(1 << digitBits) + 1];
        ends[0] = from;
        for (long number : copy) {
            ends[(int) ((number - least) >>> shift) + 1]++;
        }
        for (int bucket = 1; bucket < ends.length; bucket++) {
            ends[bucket] += ends[bucket - 1];
        }
        for (long number : copy) {
            numbers[ends[(int) ((number - least) >>> shift)]++] = number;
        }
        for (int bucket = 0, start = from; shift > 0 && start < to; start = ends[bucket++]) {
            if (ends[bucket] - start > 1 && (wanted == null || hasBetween(wanted, start, ends[bucket]))) {
                byFirstDigit(numbers, start, ends[bucket], wanted);
            }
        }
    }

    private static boolean hasBetween(int[] sorted, int from, int to) {
        int found = Arrays.binarySearch(sorted, from);
        return found >= 0 || (~found < sorted.length && sorted[~found] < to);
    }

    /** A stable sort by the high 32 bits, which count as a signed number. */
    public static void byHighHalf(long[] numbers, int count) {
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
