package dev.penstock.internal.analyze.step;

import dev.penstock.internal.plan.Over;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Relation.BlockScan;
import dev.penstock.internal.plan.Relation.Extend;
import dev.penstock.internal.plan.Relation.Sort;
import dev.penstock.internal.plan.Relation.SortKey;
import java.util.List;
import java.util.function.UnaryOperator;

/** DuckDB's joins reorder rows. A view must not, since the order of its block says which row is the later one, and
 * nor does ClickHouse for a subquery that is sorted.
 */
public final class BlockOrder {
    private BlockOrder() {}

    /** Applies a step that keeps its input's columns, and restores the order of rows that come from a block or a sort. */
    public static Relation kept(Relation rows, UnaryOperator<Relation> step) {
        Relation source = rows;
        while (!source.inputs().isEmpty()) {
            source = source.inputs().get(0);
        }
        if (!(source instanceof BlockScan) && !isSorted(rows)) {
            return step.apply(rows);
        }
        Assignment place = Assignment.of(Over.rowNumber(List.of(), List.of()));
        return new Sort(step.apply(new Extend(rows, List.of(place))), List.of(SortKey.ascending(place.variable())));
    }

    private static boolean isSorted(Relation rows) {
        return rows instanceof Sort
                || (rows instanceof Relation.Unary step
                        && !(step instanceof Relation.Aggregate)
                        && isSorted(step.input()));
    }
}
