package dev.penstock.internal.sql.optimize;

import dev.penstock.internal.sql.plan.ColumnPredicate;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.JoinType;
import dev.penstock.internal.sql.plan.Relation.PrunableScan;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells each table which comparisons of its keys the filters above it make, so that it can skip parts, offsets or numbers.
 * The filters stay where they are. A comparison passes down through a node only if removing the rows that fail it from the
 * node's input changes no other row of the node's output.
 *
 * @param evaluator computes a constant term
 */
record PruneScans(Function<Term, @Nullable Object> evaluator) implements Rule {
    @Override
    public Plan apply(Plan plan) {
        return new Plan(prune(plan.relation(), List.of()), plan.outputs());
    }

    private Relation prune(Relation node, List<KeyComparison> known) {
        if (node instanceof PrunableScan scan) {
            return scan.reader().apply(known.isEmpty() ? List.of() : predicates(scan, known));
        }
        if (node instanceof Join join) {
            return prune(join, known, join.type() == JoinType.INNER);
        }
        // An ANY or SEMI join that keeps the first match of each left row. Removing a right row could change that
        // match.
        if (node instanceof FirstOfGroup first
                && first.input() instanceof Join join
                && join.left() instanceof RowPosition left
                && first.keys().equals(List.of(left.position()))) {
            return first.mapChildren(unused -> prune(join, known, false));
        }
        List<KeyComparison> below = knownBelow(node, known);
        return node.mapChildren(child -> prune(child, below));
    }

    private Join prune(Join join, List<KeyComparison> known, boolean prunesRight) {
        return new Join(
                prune(join.left(), join.type() == JoinType.FULL ? List.of() : known),
                prune(join.right(), prunesRight ? known : List.of()),
                join.type(),
                join.condition());
    }

    private static List<KeyComparison> knownBelow(Relation node, List<KeyComparison> known) {
        if (node instanceof Filter filter) {
            return Stream.concat(known.stream(), KeyComparison.impliedBy(filter.condition()))
                    .toList();
        }
        return node instanceof Extend || node instanceof Unnest || node instanceof Sort || node instanceof RowPosition
                ? known
                : List.of();
    }

    private List<ColumnPredicate> predicates(PrunableScan scan, List<KeyComparison> known) {
        List<ColumnPredicate> predicates = new ArrayList<>();
        scan.keys()
                .get()
                .forEach((key, term) -> known.stream()
                        .filter(comparison -> comparison.isAbout(term))
                        .forEach(comparison -> predicates.add(comparison.toPredicate(key, evaluator))));
        return predicates;
    }
}
