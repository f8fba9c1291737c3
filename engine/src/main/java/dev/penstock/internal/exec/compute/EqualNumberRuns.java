package dev.penstock.internal.exec.compute;

import java.util.Arrays;

/** Finds runs of equal numbers. Parts are sorted, so the rows of a group often come in long runs. */
final class EqualNumberRuns {
    /** Comparing whole arrays is quicker than a loop, but takes longer to start. */
    private static final int SHORTEST_LONG_RUN = 16;

    private EqualNumberRuns() {}

    /** The index after the run that starts at an index. */
    static int end(int[] numbers, int from) {
        int end = from + 1;
        while (end < numbers.length && numbers[end] == numbers[from]) {
            if (++end - from == SHORTEST_LONG_RUN) {
                int equal = Arrays.mismatch(numbers, end - 1, numbers.length - 1, numbers, end, numbers.length);
                return equal < 0 ? numbers.length : end + equal;
            }
        }
        return end;
    }
}
