package dev.penstock.internal.table.merge;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.coalesce;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.function.BasicTerms.isDistinct;
import static dev.penstock.internal.sql.function.BasicTerms.least;
import static dev.penstock.internal.sql.function.BasicTerms.nonZeroSeconds;
import static dev.penstock.internal.sql.syntax.Operator.LESS_OR_EQUALS;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.sql.aggregate.AggregatedRelation;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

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
        return tree.clause().ttl().stream().anyMatch(EngineClause.TtlRule::deletes)
                || tree.table().columns().stream().anyMatch(column -> column.ttl() != null);
    }

    @Override
    public Term affects(PartRows rows) {
        return isPast(firstChange(rows));
    }

    @Override
    public PartRows apply(PartRows rows) {
        if (!isDeclared(tree)) {
            return rows;
        }
        PartRows result = rows.without(isPast(deletion(rows)));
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
        return new Outlook(((LongColumn) result.column(0)).getLong(0), ((LongColumn) result.column(1)).getLong(0));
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
            if (rule.deletes()) {
                Term time = seconds(rule.time(), rows);
                times.add(rule.where() == null ? time : onlyIf(rows.resolve(rule.where(), context), time));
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
