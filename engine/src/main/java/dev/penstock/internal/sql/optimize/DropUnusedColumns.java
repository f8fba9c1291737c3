package dev.penstock.internal.sql.optimize;

import com.google.common.collect.Lists;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.TermTraits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Removes the columns that no output needs from the projections at the top of a plan, and from a block directly below them.
 * DuckDB would ignore such columns too, but only after those of the block had been copied to it.
 */
public final class DropUnusedColumns implements Rule {
    @Override
    public Plan apply(Plan plan) {
        return new Plan(
                narrow(plan.relation(), TermTraits.of(plan.variables(), false).variables()), plan.outputs());
    }

    private static Relation narrow(Relation node, Set<Long> needed) {
        if (node instanceof BlockScan scan) {
            List<Integer> kept = IntStream.range(0, scan.variables().size())
                    .filter(i -> needed.contains(scan.variables().get(i).id()))
                    .boxed()
                    .toList();
            return new BlockScan(
                    new Block(
                            kept.stream().map(scan.block()::column).toList(),
                            scan.block().rowCount()),
                    kept.stream().map(scan.variables()::get).toList());
        }
        if (!(node instanceof Project || node instanceof Extend)) {
            return node;
        }
        // An Extend may read a column that it has assigned earlier in its list, so the last assignment is decided
        // first.
        Set<Long> read = new HashSet<>(node instanceof Extend ? needed : Set.of());
        Deque<Assignment> kept = new ArrayDeque<>();
        for (Assignment assignment : Lists.reverse(node.assignments())) {
            if ((node instanceof Extend ? read : needed)
                    .contains(assignment.variable().id())) {
                kept.push(assignment);
                read.addAll(assignment.term().traits().variables());
            }
        }
        Relation input = narrow(node.children().get(0), read);
        return node instanceof Extend ? new Extend(input, List.copyOf(kept)) : new Project(input, List.copyOf(kept));
    }
}
