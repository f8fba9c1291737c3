package dev.penstock.internal.exec.duckdb;

import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relations;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Recognizes the plans that only compute, filter or unnest the rows of a block or of a range of numbers, and others as simple. */
final class RowWisePlans {
    private static final int TASK_ROWS = 122_880;

    private RowWisePlans() {}

    static boolean matches(Plan plan) {
        Relation source = below(
                plan, step -> isProjection(step) || step instanceof Relation.Filter || step instanceof Relation.Unnest);
        return source instanceof Relation.BlockScan || source instanceof Relation.Numbers;
    }

    /** Whether a plan only groups, sorts or otherwise works on a block that DuckDB would scan in at most two tasks. */
    static boolean readsOneSmallBlock(Plan plan) {
        return below(plan, step -> step.children().size() == 1) instanceof Relation.BlockScan scan
                && scan.block().rowCount() <= 2 * TASK_ROWS;
    }

    /** The node that the plan's projections read. The plan has one row for each of that node's. */
    static Relation belowProjections(Plan plan) {
        return below(plan, RowWisePlans::isProjection);
    }

    /** How many rows the plan gives, if that is known before it runs. */
    static OptionalLong rowCount(Plan plan) {
        Relation source = belowProjections(plan);
        if (source instanceof Relation.BlockScan scan) {
            return OptionalLong.of(scan.block().rowCount());
        }
        return source instanceof Relation.Numbers numbers ? OptionalLong.of(numbers.count()) : OptionalLong.empty();
    }

    private static boolean isProjection(Relation node) {
        return node instanceof Relation.Project || node instanceof Relation.Extend;
    }

    private static Relation below(Plan plan, Predicate<Relation> isStep) {
        Relation node = plan.relation();
        while (isStep.test(node) && !Relations.hasSubquery(node)) {
            node = node.children().get(0);
        }
        return node;
    }
}
