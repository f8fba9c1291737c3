package dev.penstock.internal.sql.aggregate.sequence;

import dev.penstock.internal.base.column.LongColumn;

/**
 * Finds how many steps of a funnel some events take within a window of time.
 *
 * @param inOrder {@code strict_order}: any other event ends the funnel
 * @param increasing {@code strict_increase}: each step needs a later time than the one before it
 * @param withoutRepeats {@code strict_deduplication}: a step that is taken again ends the funnel
 */
public record WindowFunnel(int steps, long window, boolean inOrder, boolean increasing, boolean withoutRepeats) {
    /** The events are a range of two columns, sorted by time. Events of one time count in the order of their steps. */
    public long depth(LongColumn times, LongColumn conditions, int from, int to) {
        // For each step reached, the latest start of a chain that leads to it, and that chain's end.
        long[] starts = new long[steps];
        long[] ends = new long[steps];
        int depth = 0;
        for (int first = from, end = from; first < to; first = end) {
            long time = times.getLong(first);
            while (end < to && times.getLong(end) == time) {
                end++;
            }
            // The step is -1 for an event that takes none.
            for (int step = -1; step < steps; step++) {
                for (int event = first; event < end; event++) {
                    if (!takes(conditions.getLong(event), step)) {
                        continue;
                    }
                    if (depth > 0 && endsFunnel(step, depth)) {
                        return depth;
                    }
                    boolean follows = step > 0
                            && step <= depth
                            && time - starts[step - 1] <= window
                            && !(increasing && ends[step - 1] == time);
                    if (step == 0 || follows) {
                        starts[step] = step == 0 ? time : starts[step - 1];
                        ends[step] = time;
                        depth = Math.max(depth, step + 1);
                    }
                }
            }
        }
        return depth;
    }

    private static boolean takes(long conditions, int step) {
        return step < 0 ? conditions == 0 : (conditions >> step & 1) == 1;
    }

    private boolean endsFunnel(int step, int depth) {
        return (inOrder && (step < 0 || step > depth)) || (withoutRepeats && step > 0 && step < depth);
    }
}
