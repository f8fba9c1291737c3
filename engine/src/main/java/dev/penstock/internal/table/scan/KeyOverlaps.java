package dev.penstock.internal.table.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.sql.function.monotonic.MonotonicFunctions;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.table.prune.RowGroups;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Divides the row groups that FINAL reads by whether their rows can share a key with other rows. Each list has an element for
 * every part, which may have no row groups.
 *
 * @param alone no other row has the key of a row in these
 * @param base no two rows of these share a key, but one of the rest may have it
 */
record KeyOverlaps(List<RowGroups> alone, List<RowGroups> base, List<RowGroups> rest) {
    /** Smaller parts go to the rest unexamined, which bounds the work on a table with thousands of them. */
    private static final long LEAST_EXAMINED_ROWS = 8192;

    /** The range of each element of the key in a row group. */
    private record Box(int part, int rowGroup, String partition, List<ValueRange> ranges) {}

    /**
     * Larger parts get to be the base first.
     *
     * @param key those elements of the key that can be bounded
     * @param withinPartitions whether rows of different partitions never collapse
     * @param isCollapsed whether the rule has already been applied among a part's own rows
     */
    static KeyOverlaps of(
            List<RowGroups> parts, List<RowExpression> key, boolean withinPartitions, Predicate<Part> isCollapsed) {
        List<Box> distinct = new ArrayList<>();
        List<Box> rest = new ArrayList<>();
        Comparator<Integer> largestFirst =
                Comparator.comparingLong(index -> -parts.get(index).part().rowCount());
        for (int index :
                IntStream.range(0, parts.size()).boxed().sorted(largestFirst).toList()) {
            RowGroups groups = parts.get(index);
            String partition = withinPartitions ? groups.part().partition().id() : "";
            boolean mayBeBase = groups.part().rowCount() >= LEAST_EXAMINED_ROWS && isCollapsed.test(groups.part());
            List<Box> ofOtherParts = mayBeBase ? List.copyOf(distinct) : List.of();
            groups.chosen().stream().forEach(rowGroup -> {
                Box box = new Box(
                        index,
                        rowGroup,
                        partition,
                        key.stream()
                                .map(element -> range(element, groups, rowGroup))
                                .toList());
                (mayBeBase && !meetsAny(box, ofOtherParts, key) ? distinct : rest).add(box);
            });
        }
        Map<Boolean, List<Box>> byOverlap =
                distinct.stream().collect(Collectors.partitioningBy(box -> meetsAny(box, rest, key)));
        return new KeyOverlaps(
                only(parts, requireNonNull(byOverlap.get(false))),
                only(parts, requireNonNull(byOverlap.get(true))),
                only(parts, rest));
    }

    /** The same row groups, with the base among the rest. */
    KeyOverlaps withoutBase() {
        return new KeyOverlaps(
                alone,
                only(base, List.of()),
                IntStream.range(0, rest.size())
                        .mapToObj(part -> rest.get(part)
                                .whole()
                                .only(rowGroup -> rest.get(part).chosen().get(rowGroup)
                                        || base.get(part).chosen().get(rowGroup)))
                        .toList());
    }

    private static ValueRange range(RowExpression element, RowGroups groups, int rowGroup) {
        if (element instanceof RowExpression.Input input) {
            return groups.range(rowGroup, input.column());
        }
        return MonotonicFunctions.of(element)
                .map(step -> step.bounds().apply(range(step.argument(), groups, rowGroup)))
                .orElse(ValueRange.UNKNOWN);
    }

    private static boolean meetsAny(Box box, List<Box> others, List<RowExpression> key) {
        return others.stream()
                .anyMatch(other -> box.partition().equals(other.partition())
                        && IntStream.range(0, key.size())
                                .allMatch(i -> meet(
                                        key.get(i).type(),
                                        box.ranges().get(i),
                                        other.ranges().get(i))));
    }

    private static boolean meet(Type type, ValueRange one, ValueRange other) {
        if (one.least() == null || other.least() == null || (one.mayHaveNulls() && other.mayHaveNulls())) {
            return true;
        }
        return ValueOrder.compare(type, one.least(), requireNonNull(other.greatest())) <= 0
                && ValueOrder.compare(type, other.least(), requireNonNull(one.greatest())) <= 0;
    }

    private static List<RowGroups> only(List<RowGroups> parts, List<Box> boxes) {
        SetMultimap<Integer, Integer> chosen = HashMultimap.create();
        boxes.forEach(box -> chosen.put(box.part(), box.rowGroup()));
        return IntStream.range(0, parts.size())
                .mapToObj(part -> parts.get(part).only(chosen.get(part)::contains))
                .toList();
    }
}
