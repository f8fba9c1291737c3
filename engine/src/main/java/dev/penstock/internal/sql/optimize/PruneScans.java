package dev.penstock.internal.sql.optimize;

import dev.penstock.internal.sql.optimize.RowExpressionReducer.Placed;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Distinct;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.JoinType;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.PrunableScan;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells each table what the filters above it require of its rows, so that it can skip parts, row groups, offsets or numbers. The
 * filters stay where they are. A filter passes down through a node only if removing the rows that fail it from the node's input
 * changes no row of the node's output that passes it.
 */
final class PruneScans implements Rule {
    /**
     * The filters that have passed down to a node, and the projections that they have passed through.
     *
     * @param projections from the top down
     */
    private record Above(List<Placed> filters, List<Map<Long, Term>> projections) {
        static final Above NOTHING = new Above(List.of(), List.of());

        Above filter(Term condition) {
            return new Above(append(filters, new Placed(condition, projections.size())), projections);
        }

        Above project(List<Assignment> assignments) {
            if (filters.isEmpty()) {
                return this;
            }
            Map<Long, Term> terms = new HashMap<>();
            assignments.forEach(each -> terms.put(each.variable().id(), each.term()));
            return new Above(filters, append(projections, terms));
        }

        private static <T> List<T> append(List<T> list, T last) {
            return Stream.concat(list.stream(), Stream.of(last)).toList();
        }
    }

    private final Function<Term, @Nullable Object> evaluator;

    /** A filter may reach many tables, and computing a constant may take a statement. */
    private final IdentityHashMap<Term, Optional<Object>> constants = new IdentityHashMap<>();

    /** @param evaluator computes a constant term */
    PruneScans(Function<Term, @Nullable Object> evaluator) {
        this.evaluator = evaluator;
    }

    @Override
    public Plan apply(Plan plan) {
        return new Plan(prune(plan.relation(), Above.NOTHING), plan.outputs());
    }

    private Relation prune(Relation node, Above above) {
        if (node instanceof PrunableScan scan) {
            ScanConditionBuilder conditions = new ScanConditionBuilder(
                    new RowExpressionReducer(scan.columns(), above.projections()), this::evaluate);
            return scan.reader()
                    .apply(ScanCondition.all(above.filters().stream().map(filter -> conditions.where(filter, true))));
        }
        if (node instanceof Join join) {
            return prune(join, above, join.type() == JoinType.INNER);
        }
        // An ANY or SEMI join that keeps the first match of each left row. Removing a right row could change that
        // match.
        if (node instanceof FirstOfGroup first
                && first.input() instanceof Join join
                && join.left() instanceof RowPosition left
                && first.keys().equals(List.of(left.position()))) {
            return first.mapChildren(unused -> prune(join, above, false));
        }
        if (node instanceof UnionAll union) {
            Project first = union.branches().get(0);
            return union.mapChildren(branch -> prune(branch, above.project(byPosition(first, branch))));
        }
        Above below = below(node, above);
        return node.mapChildren(child -> prune(child, below));
    }

    private Join prune(Join join, Above above, boolean prunesRight) {
        return new Join(
                prune(join.left(), join.type() == JoinType.FULL ? Above.NOTHING : above),
                prune(join.right(), prunesRight ? above : Above.NOTHING),
                join.type(),
                join.condition());
    }

    private static List<Assignment> byPosition(Project first, Relation branch) {
        return IntStream.range(0, first.assignments().size())
                .mapToObj(i -> new Assignment(
                        first.assignments().get(i).variable(),
                        branch.assignments().get(i).variable()))
                .toList();
    }

    private static Above below(Relation node, Above above) {
        if (node instanceof Filter filter) {
            return above.filter(filter.condition());
        }
        if (node instanceof Project || node instanceof Extend) {
            return above.project(node.assignments());
        }
        // An aggregate is volatile, so only the tests of keys remain. A group that loses rows to those fails them
        // anyway.
        if (node instanceof Aggregate aggregate
                && !aggregate.keys().isEmpty()
                && aggregate.sets().isEmpty()) {
            return above.project(aggregate.assignments());
        }
        return node instanceof Unnest
                        || node instanceof Sort
                        || node instanceof RowPosition
                        || node instanceof Distinct
                        || node instanceof Relation.Barrier
                ? above
                : Above.NOTHING;
    }

    private @Nullable Object evaluate(Term constant) {
        return constants
                .computeIfAbsent(constant, term -> Optional.ofNullable(evaluator.apply(term)))
                .orElse(null);
    }
}
