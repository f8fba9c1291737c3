package dev.penstock.internal.analyze.step;

import static dev.penstock.internal.type.IntegerType.INT64;

import dev.penstock.internal.aggregate.RowGroup;
import dev.penstock.internal.plan.Over;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Aggregate;
import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Relation.Distinct;
import dev.penstock.internal.plan.Relation.Extend;
import dev.penstock.internal.plan.Relation.Sort;
import dev.penstock.internal.plan.Relation.SortKey;
import dev.penstock.internal.plan.Relations;
import dev.penstock.internal.plan.Term.Variable;
import java.util.List;
import java.util.function.UnaryOperator;

/** DuckDB's joins and its DISTINCT reorder rows. This restores the order of those that {@linkplain Relations#isOrdered have one}. */
public final class BlockOrder {
    private BlockOrder() {}

    /** Applies a step that keeps its input's columns. Rows that the step adds come last. */
    public static Relation kept(Relation rows, UnaryOperator<Relation> step) {
        if (!Relations.isOrdered(rows)) {
            return step.apply(rows);
        }
        Assignment place = Assignment.of(Over.rowNumber(List.of(), List.of()));
        return new Sort(step.apply(new Extend(rows, List.of(place))), List.of(SortKey.ascending(place.variable())));
    }

    /** The different rows, each where it first occurs. The variables are all the columns of the rows. */
    public static Relation distinct(Relation rows, List<Variable> columns) {
        if (!Relations.isOrdered(rows)) {
            return new Distinct(rows);
        }
        Assignment place = Assignment.of(Over.rowNumber(List.of(), List.of()));
        Assignment first = Assignment.of(RowGroup.unordered().fold(INT64, "min", place.variable()));
        List<Assignment> keys =
                columns.stream().map(column -> new Assignment(column, column)).toList();
        return new Sort(
                new Aggregate(new Extend(rows, List.of(place)), keys, List.of(first)),
                List.of(SortKey.ascending(first.variable())));
    }
}
