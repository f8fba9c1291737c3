package dev.penstock.internal.sql.optimize;

import static dev.penstock.internal.base.type.IntegerType.UINT64;

import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows.Extreme;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.JoinType;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.LimitBy;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.Relation.UnionAll;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Spares {@code ORDER BY x LIMIT n BY key} the sorting of every row. A first pass over the table finds the n-th value of x in
 * each group, and the rows that come after that value are dropped before the sort. That pays only where groups are large,
 * which the table's first rows tell.
 *
 * @param evaluator computes a constant term
 */
record BoundLimitBy(Function<Term, @Nullable Object> evaluator) implements Rule {
    private static final long LEAST_TABLE_ROWS = 200_000;
    private static final long MOST_KEPT_ROWS = 1000;
    private static final long SAMPLE_ROWS = 16_384;

    /** A group must have this many times the rows that it keeps. */
    private static final long LEAST_REDUCTION = 4;

    @Override
    public Plan apply(Plan plan) {
        return plan.rewrite(node -> node instanceof LimitBy limit ? bound(limit) : node);
    }

    private Relation bound(LimitBy limit) {
        if (limit.end() < 1 || limit.end() > MOST_KEPT_ROWS || repeatableRows(limit.input()) < LEAST_TABLE_ROWS) {
            return limit;
        }
        // A key of the group has one value in it. A comparison fails for NULL and nan, so those must come last.
        return limit.order().stream()
                .filter(key -> !limit.keys().contains(key.term()))
                .findFirst()
                .filter(key -> !key.nullsFirst() && hasPlainOrder(key.term().type()) && hasLargeGroups(limit))
                .map(key -> limit.mapChildren(unused -> withoutLaterRows(limit, key)))
                .orElse(limit);
    }

    private static boolean hasPlainOrder(Type type) {
        return ValueOrder.supports(type.bare()) && type.bare() != SimpleType.UUID;
    }

    /** How many rows of parts the node reads, or -1 unless it works row by row and would do the same in a second run. */
    private static long repeatableRows(Relation node) {
        if (!(node instanceof TableRead
                || node instanceof UnionAll
                || node instanceof PartScan
                || Relations.isRepeatableStep(node))) {
            return -1;
        }
        long rows = node instanceof TableRead read ? read.report().rows() : 0;
        for (Relation child : node.children()) {
            long below = repeatableRows(child);
            if (below < 0) {
                return -1;
            }
            rows += below;
        }
        return rows;
    }

    private boolean hasLargeGroups(LimitBy limit) {
        // The limit goes below the filters, since a rare filter would make the sample read the whole table.
        Relation input = limit.input()
                .rewrite(node ->
                        node instanceof TableRead read ? new Limit(read, 0, OptionalLong.of(SAMPLE_ROWS)) : node);
        Relation groups =
                new Aggregate(input, limit.keys().stream().map(Assignment::of).toList(), List.of());
        Assignment count = Assignment.of(AggregatedRelation.unordered().count());
        Term found = new Subplan(UINT64, new Aggregate(groups, List.of(), List.of(count)));
        return evaluator.apply(found) instanceof Long number && number * limit.end() * LEAST_REDUCTION <= SAMPLE_ROWS;
    }

    private static Relation withoutLaterRows(LimitBy limit, SortKey key) {
        List<Assignment> groups = limit.keys().stream().map(Assignment::of).toList();
        Term value = key.term().type().bare().kind() == TypeKind.FLOAT ? BasicTerms.nullIfNan(key.term()) : key.term();
        Assignment last = Assignment.of(
                AggregatedRelation.atRank(key.descending() ? Extreme.MAX : Extreme.MIN, limit.end(), value));
        List<Term> isLater = new ArrayList<>();
        groups.forEach(group -> isLater.add(BasicTerms.isNotDistinct(group.term(), group.variable())));
        isLater.add(
                BasicTerms.compare(key.term(), key.descending() ? Operator.LESS : Operator.GREATER, last.variable()));
        return new Join(
                limit.input(), new Aggregate(limit.input(), groups, List.of(last)), JoinType.ANTI, Terms.all(isLater));
    }
}
