package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.internal.base.type.IntegerType.INT64;

import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Distinct;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Keeps the order of rows that {@linkplain Relations#isOrdered have one} across a join or DISTINCT, which DuckDB runs
 * in any order.
 */
public final class JoinAndDistinctOrder {
    private JoinAndDistinctOrder() {}

    /** Applies a step that keeps its input's columns. Rows that the step adds come last. */
    public static Relation keepingOrder(Relation rows, UnaryOperator<Relation> step) {
        if (!Relations.isOrdered(rows)) {
            return step.apply(rows);
        }
        Variable position = Variable.fresh(INT64);
        return new Sort(step.apply(new RowPosition(rows, position)), List.of(SortKey.ascending(position)));
    }

    /**
     * The distinct rows, in the order of their first occurrences. The variables must be all the columns of the rows.
     */
    public static Relation distinct(Relation rows, List<Variable> columns) {
        if (!Relations.isOrdered(rows)) {
            return new Distinct(rows);
        }
        Variable position = Variable.fresh(INT64);
        Assignment first = Assignment.of(AggregatedRelation.unordered().fold(INT64, "min", position));
        List<Assignment> keys =
                columns.stream().map(column -> new Assignment(column, column)).toList();
        return new Sort(
                new Aggregate(new RowPosition(rows, position), keys, List.of(first)),
                List.of(SortKey.ascending(first.variable())));
    }
}
