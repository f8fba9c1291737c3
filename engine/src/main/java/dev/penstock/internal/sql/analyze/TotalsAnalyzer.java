package dev.penstock.internal.sql.analyze;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.FromSource.ArrayJoinSource;
import dev.penstock.internal.sql.syntax.FromSource.JoinSource;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.FromSource.QuerySource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.Query.SetOperation;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the row of WITH TOTALS. The totals of a subquery in FROM pass through the queries around it, until one aggregates. */
final class TotalsAnalyzer {
    /** The name under which a query reads the totals of its subquery.  */
    private static final String INNER_TOTALS = ".totals";

    private TotalsAnalyzer() {}

    static boolean hasTotals(Query query, OuterScope surroundings) {
        if (query instanceof SetOperation operation) {
            return operation.branches().stream().anyMatch(branch -> hasTotals(branch, surroundings));
        }
        Select select = (Select) query;
        return select.groupBy().withTotals()
                || (subqueries(select.from()).anyMatch(inner -> hasTotals(inner, surroundings.enterSelect(select)))
                        && !new SelectAnalyzer(select, surroundings).aggregates());
    }

    private static Stream<Query> subqueries(@Nullable FromSource source) {
        if (source instanceof JoinSource join) {
            return Stream.concat(subqueries(join.left()), subqueries(join.right()));
        }
        if (source instanceof ArrayJoinSource join) {
            return subqueries(join.left());
        }
        return source instanceof QuerySource nested ? Stream.of(nested.query()) : Stream.of();
    }

    /** The query must have totals. */
    static Plan plan(Query query, OuterScope surroundings) {
        if (query instanceof Select select && select.groupBy().withTotals()) {
            return new SelectAnalyzer(select, surroundings).totals();
        }
        if (!(query instanceof Select select
                && select.from() instanceof QuerySource source
                && select.where() == null
                && select.having() == null)) {
            throw PenstockException.unsupported("WITH TOTALS below a join, a filter or a set operation");
        }
        OuterScope inside = surroundings.enterSelect(select);
        Plan inner = QueryAnalyzer.renamed(plan(source.query(), inside), source.columns());
        FromSource row =
                new NamedSource(new TableName(null, INNER_TOTALS), source.alias(), false, SourcePosition.NOWHERE);
        Plan outer = new SelectAnalyzer(
                        Select.of(select.items(), row, null), inside.withQueries(INNER_TOTALS, () -> inner))
                .plan();
        return new Plan(new Relation.Limit(outer.relation(), 0, OptionalLong.of(1)), outer.outputs());
    }
}
