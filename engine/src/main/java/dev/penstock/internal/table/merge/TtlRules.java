package dev.penstock.internal.table.merge;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.coalesce;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.function.BasicTerms.isDistinct;
import static dev.penstock.internal.sql.function.BasicTerms.least;
import static dev.penstock.internal.sql.function.BasicTerms.nonZeroSeconds;
import static dev.penstock.internal.sql.syntax.Operator.GREATER;
import static dev.penstock.internal.sql.syntax.Operator.LESS_OR_EQUALS;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A table's TTL, as of the context's moment. The same edit serves merges, the background and ALTER. */
public record TtlRules(MergeTree tree, QueryContext context) implements RowEdit {
    private static final long NEVER = Long.MAX_VALUE;

    /**
     * What a part has coming, in seconds since 1970.
     *
     * @param first when its first row or value expires
     * @param last when its last row does
     */
    record Outlook(long first, long last) {}

    static boolean isDeclared(MergeTree tree) {
        return tree.clause().ttl().stream().anyMatch(rule -> rule.action().changesRows())
                || tree.table().columns().stream().anyMatch(column -> column.ttl() != null);
    }

    @Override
    public Term affects(PartRows rows) {
        return isPast(least(List.of(firstChange(rows), firstRollUp(rows))));
    }

    @Override
    public PartRows apply(PartRows rows) {
        if (!isDeclared(tree)) {
            return rows;
        }
        PartRows result = rows.without(isPast(deletion(rows)));
        for (EngineClause.TtlRule rule : tree.clause().ttl()) {
            if (rule.action() instanceof TtlAction.RollUp rollUp) {
                result = new TtlRollUp(tree, rollUp, context).apply(result, isPast(seconds(rule.time(), result)));
            }
        }
        for (ColumnDeclaration column : tree.table().columns()) {
            if (column.ttl() != null) {
                result = result.with(
                        Map.of(column.name(), result.defaultOf(column, context)),
                        isPast(seconds(column.ttl(), result)));
            }
        }
        return result;
    }

    /** Reads only the columns that the TTL names. */
    Outlook outlook(Part part) {
        PartRows rows = PartRows.of(tree.table(), List.of(part), context);
        List<Assignment> bounds = List.of(
                Assignment.of(AggregatedRelation.unordered().fold(INT64, "min", firstChange(rows))),
                Assignment.of(AggregatedRelation.unordered().fold(INT64, "max", deletion(rows))));
        Block result = context.executor()
                .collect(Plan.of(
                        new Aggregate(rows.relation(), List.of(), bounds),
                        bounds.stream().map(Assignment::variable).toList()));
        long first = ((LongColumn) result.column(0)).getLong(0);
        for (EngineClause.TtlRule rule : tree.clause().ttl()) {
            if (rule.action() instanceof TtlAction.RollUp rollUp) {
                first = Math.min(first, nextRollUp(part, rule.time(), rollUp.keys()));
            }
        }
        return new Outlook(first, ((LongColumn) result.column(1)).getLong(0));
    }

    /** When the last row of a part reaches a time. */
    long lastSecond(Part part, Expression time) {
        PartRows rows = PartRows.of(tree.table(), List.of(part), context);
        Assignment last = Assignment.of(AggregatedRelation.unordered().fold(INT64, "max", seconds(time, rows)));
        Block result = context.executor()
                .collect(Plan.of(new Aggregate(rows.relation(), List.of(), List.of(last)), List.of(last.variable())));
        return ((LongColumn) result.column(0)).getLong(0);
    }

    /**
     * A row that has been rolled up stays expired, and must not make its part due again and again. So in a merged part, the first row
     * of a group counts only if it expires after the merge. The second row always counts.
     */
    private long nextRollUp(Part part, Expression time, List<Expression> keys) {
        PartRows rows = PartRows.of(tree.table(), List.of(part), context);
        Term seconds = seconds(time, rows);
        Term isNew = compare(
                seconds, GREATER, Constant.of(part.level() == 0 ? Long.MIN_VALUE : part.createdMillis() / 1000));
        Assignment firstNew = Assignment.of(AggregatedRelation.unordered().fold(INT64, "min", onlyIf(isNew, seconds)));
        Assignment second = Assignment.of(AggregatedRelation.atRank(AggregatedRows.Extreme.MIN, 2, seconds));
        Relation groups = new Aggregate(
                rows.relation(),
                keys.stream()
                        .map(key -> Assignment.of(rows.resolve(key, context)))
                        .toList(),
                List.of(firstNew, second));
        Assignment due = Assignment.of(AggregatedRelation.unordered()
                .fold(
                        INT64,
                        "min",
                        least(List.of(firstNew.variable(), coalesce(INT64, second.variable(), Constant.of(NEVER))))));
        Block result = context.executor()
                .collect(Plan.of(new Aggregate(groups, List.of(), List.of(due)), List.of(due.variable())));
        return ((LongColumn) result.column(0)).getLong(0);
    }

    /** Whether a rule with GROUP BY applies to some row of the parts. */
    boolean rollsUp(List<Part> parts) {
        if (tree.clause().ttl().stream().noneMatch(rule -> rule.action() instanceof TtlAction.RollUp)) {
            return false;
        }
        PartRows rows = PartRows.of(tree.table(), parts, context);
        return context.hasRows(rows.only(isPast(firstRollUp(rows))).relation());
    }

    private Term firstRollUp(PartRows rows) {
        return least(Stream.concat(
                        Stream.<Term>of(Constant.of(NEVER)),
                        tree.clause().ttl().stream()
                                .filter(rule -> rule.action() instanceof TtlAction.RollUp)
                                .map(rule -> seconds(rule.time(), rows)))
                .toList());
    }

    /** A value that is its column's default already has nothing left to lose. */
    private Term firstChange(PartRows rows) {
        List<Term> times = new ArrayList<>(List.of(deletion(rows)));
        for (ColumnDeclaration column : tree.table().columns()) {
            if (column.ttl() != null) {
                Term differs = isDistinct(rows.variable(column.name()), rows.defaultOf(column, context));
                times.add(onlyIf(differs, seconds(column.ttl(), rows)));
            }
        }
        return least(times);
    }

    private Term deletion(PartRows rows) {
        List<Term> times = new ArrayList<>(List.of(Constant.of(NEVER)));
        for (EngineClause.TtlRule rule : tree.clause().ttl()) {
            if (rule.action() instanceof TtlAction.Delete delete) {
                Term time = seconds(rule.time(), rows);
                times.add(delete.where() == null ? time : onlyIf(rows.resolve(delete.where(), context), time));
            }
        }
        return least(times);
    }

    /** As in ClickHouse, a time of zero never comes. */
    private Term seconds(Expression time, PartRows rows) {
        return coalesce(INT64, nonZeroSeconds(rows.resolve(time, context)), Constant.of(NEVER));
    }

    private Term isPast(Term seconds) {
        return compare(seconds, LESS_OR_EQUALS, Constant.of(context.now().getEpochSecond()));
    }

    private static Term onlyIf(Term condition, Term time) {
        return ifElse(INT64, condition, time, Constant.of(NEVER));
    }
}
