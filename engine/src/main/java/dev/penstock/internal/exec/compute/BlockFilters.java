package dev.penstock.internal.exec.compute;

import static dev.penstock.internal.base.type.IntegerType.UINT8;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.optimize.DropUnusedColumns;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Applies the filters of a plan to the block that it reads, if the plan has nothing but filters and projections. Only a
 * filter's own columns then go through DuckDB, and the rest of the plan sees only the rows that pass.
 */
public final class BlockFilters {
    /** For fewer rows, a statement of the filter's own costs more than it saves. */
    private static final int MINIMUM_ROWS = 1024;

    private BlockFilters() {}

    /** The runner is given plans that have only projections. */
    public static Plan apply(Plan plan, Function<Plan, Block> runner) {
        Filter lowest = null;
        Relation node = plan.relation();
        for (;
                node instanceof Filter || node instanceof Extend || node instanceof Project;
                node = node.children().get(0)) {
            lowest = node instanceof Filter filter ? filter : lowest;
        }
        if (lowest == null
                || !(node instanceof BlockScan scan)
                || scan.block().rowCount() < MINIMUM_ROWS
                || isVolatile(lowest.input())) {
            return plan;
        }
        int[] rows = passingRows(lowest, runner);
        Plan rest = new DropUnusedColumns().apply(new Plan(without(lowest, plan.relation()), plan.outputs()));
        return apply(
                rest.rewrite(step -> step instanceof BlockScan all
                                && rows.length < scan.block().rowCount()
                        ? new BlockScan(all.block().take(rows), all.variables())
                        : step),
                runner);
    }

    /** The steps below a filter are computed twice: for the filter, and for the rows that pass it. */
    private static boolean isVolatile(Relation node) {
        return node.assignments().stream()
                        .map(assignment -> assignment.term().traits())
                        .anyMatch(traits -> traits.isVolatile() || traits.hasSubquery())
                || node.children().stream().anyMatch(BlockFilters::isVolatile);
    }

    private static int[] passingRows(Filter filter, Function<Plan, Block> runner) {
        // As the condition of a CASE, an AND still spares its right side for the rows that its left side excludes.
        Term inSql = BasicTerms.ifElse(UINT8, filter.condition(), new Constant(UINT8, 1L), new Constant(UINT8, 0L));
        LongColumn passes =
                (LongColumn) runner.apply(Plan.of(filter.input(), List.of(Terms.withKernel(inSql, filter.condition()))))
                        .column(0);
        int[] rows = new int[passes.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            rows[count] = row;
            count += passes.getLong(row) == 0 ? 0 : 1;
        }
        return Arrays.copyOf(rows, count);
    }

    private static Relation without(Filter filter, Relation node) {
        return node == filter ? filter.input() : node.mapChildren(child -> without(filter, child));
    }
}
