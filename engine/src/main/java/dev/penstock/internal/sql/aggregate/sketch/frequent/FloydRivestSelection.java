package dev.penstock.internal.sql.aggregate.sketch.frequent;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Floyd and Rivest's selection (Algorithm 489). ClickHouse's {@code topK} selects with it, so the way in which it
 * arranges equal elements decides which of some equally frequent values are kept.
 */
final class FloydRivestSelection {
    /** A longer range is narrowed down by a sample first. */
    private static final int LONGEST_UNSAMPLED = 600;

    private FloydRivestSelection() {}

    /** Moves the element that belongs at an index there, with no greater one before it and no smaller one after. */
    static <T> void select(List<T> list, int index, Comparator<T> order) {
        select(list, 0, list.size() - 1, index, order);
    }

    private static <T> void select(List<T> list, int first, int last, int index, Comparator<T> order) {
        int left = first;
        int right = last;
        while (left < right) {
            if (right - left > LONGEST_UNSAMPLED) {
                int count = right - left + 1;
                int rank = index - left + 1;
                double sample = 0.5 * Math.exp(2 * Math.log(count) / 3);
                double margin = (rank < count / 2 ? -0.5 : 0.5)
                        * Math.sqrt(Math.log(count) * sample * (count - sample) / count);
                select(
                        list,
                        Math.max(left, (int) (index - rank * sample / count + margin)),
                        Math.min(right, (int) (index + (count - rank) * sample / count + margin)),
                        index,
                        order);
            }
            int pivot = partition(list, left, right, index, order);
            left = pivot <= index ? pivot + 1 : left;
            right = pivot >= index ? pivot - 1 : right;
        }
    }

    /** Partitions a range around the element at an index, and returns that element's new index. */
    private static <T> int partition(List<T> list, int left, int right, int index, Comparator<T> order) {
        T pivot = list.get(index);
        Collections.swap(list, left, index);
        boolean endsLeft = order.compare(pivot, list.get(right)) < 0;
        if (endsLeft) {
            Collections.swap(list, left, right);
        }
        int up = left;
        int down = right;
        while (up < down) {
            Collections.swap(list, up++, down--);
            while (order.compare(list.get(up), pivot) < 0) {
                up++;
            }
            while (order.compare(pivot, list.get(down)) < 0) {
                down--;
            }
        }
        int place = endsLeft ? down : down + 1;
        Collections.swap(list, endsLeft ? left : right, place);
        return place;
    }
}
