package dev.penstock.internal.table.scan;

import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.ScanSampler.ColumnOrder;
import dev.penstock.internal.table.prune.RowGroups;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Chooses the row groups whose bounds come first in an order. */
record LeadingRowGroups(Table table, List<ColumnOrder> order) {
    /** A sample is read in addition to the query's own scan, so it may be at most this fraction of that scan. */
    private static final int LEAST_SAVING = 4;

    private record Candidate(int part, int rowGroup, List<ValueRange> ranges) {}

    /** Empty if they would hold too large a share of the rows, or if the first column has no bounds. */
    Optional<List<RowGroups>> choose(List<RowGroups> parts, long wantedRows) {
        long mostRows = parts.stream().mapToLong(RowGroups::rowCount).sum() / LEAST_SAVING;
        Map<Integer, BitSet> chosen = new TreeMap<>();
        long rows = 0;
        for (Candidate next : wantedRows > mostRows ? List.<Candidate>of() : inOrder(parts)) {
            if (rows >= wantedRows) {
                break;
            }
            chosen.computeIfAbsent(next.part(), unused -> new BitSet()).set(next.rowGroup());
            rows += parts.get(next.part()).footer().rowCount(next.rowGroup());
        }
        return rows < wantedRows || rows > mostRows
                ? Optional.empty()
                : Optional.of(chosen.entrySet().stream()
                        .map(each -> parts.get(each.getKey()).only(each.getValue()::get))
                        .toList());
    }

    private List<Candidate> inOrder(List<RowGroups> parts) {
        return IntStream.range(0, parts.size())
                .boxed()
                .flatMap(part -> parts.get(part).chosen().stream()
                        .mapToObj(rowGroup -> new Candidate(
                                part,
                                rowGroup,
                                order.stream()
                                        .map(key -> parts.get(part).range(rowGroup, key.column()))
                                        .toList())))
                .filter(candidate -> candidate.ranges().get(0).least() != null)
                .sorted(IntStream.range(0, order.size())
                        .mapToObj(this::byBound)
                        .reduce(Comparator::thenComparing)
                        .orElseThrow())
                .toList();
    }

    private Comparator<Candidate> byBound(int key) {
        Type type = table.column(order.get(key).column()).field().type().bare();
        Comparator<Object> ascending = (left, right) -> ValueOrder.compare(type, left, right);
        return order.get(key).descending()
                ? Comparator.comparing(
                        candidate -> candidate.ranges().get(key).greatest(), Comparator.nullsLast(ascending.reversed()))
                : Comparator.comparing(
                        candidate -> candidate.ranges().get(key).least(), Comparator.nullsLast(ascending));
    }
}
