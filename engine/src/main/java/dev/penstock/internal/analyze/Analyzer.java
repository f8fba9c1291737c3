package dev.penstock.internal.analyze;

import dev.penstock.internal.analyze.step.Stage;
import dev.penstock.internal.optimize.Optimizer;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.Select;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Turns parsed queries into optimized plans, and parsed expressions into terms. */
public final class Analyzer {
    private Analyzer() {}

    public static Plan query(Query query, Context context) {
        return query(query, context, Map.of());
    }

    /** Plans a top-level query, to which the settings {@code limit} and {@code offset} also apply. */
    public static Plan result(Query query, Context context) {
        Plan plan = query(query, context);
        long limit = context.settings().get(QuerySettings.LIMIT);
        long offset = context.settings().get(QuerySettings.OFFSET);
        return limit == 0 && offset == 0
                ? plan
                : new Plan(
                        new Relation.Limit(
                                plan.relation(), offset, limit == 0 ? OptionalLong.empty() : OptionalLong.of(limit)),
                        plan.outputs());
    }

    /** The query of a view, with constants for its parameters. */
    public static Plan query(Query query, Context context, Map<String, Term> parameters) {
        Surroundings surroundings = new Surroundings(context, parameters);
        Plan plan = query instanceof Select select
                ? new SelectAnalyzer(select, surroundings).plan()
                : QueryAnalyzer.analyze(query, surroundings);
        return Optimizer.optimize(plan, context);
    }

    /** The one row that follows the result of a query WITH TOTALS. */
    public static Optional<Plan> totals(Query query, Context context) {
        return query instanceof Select select && select.groupBy().withTotals()
                ? Optional.of(
                        Optimizer.optimize(new SelectAnalyzer(select, new Surroundings(context)).totals(), context))
                : Optional.empty();
    }

    /** Expressions of one row, such as a key or a default. */
    public static List<Term> expressions(List<Expression> expressions, Row input, Context context) {
        Surroundings surroundings = new Surroundings(context);
        Resolver resolver = new Resolver(
                surroundings, Columns.of(input, List.of(), surroundings), new Aliases(expressions.stream()));
        return expressions.stream()
                .map(expression -> resolver.resolve(expression, Stage.ROW).term())
                .toList();
    }

    /** An expression that reads no column. */
    public static Term standalone(Expression expression, Context context) {
        return expressions(List.of(expression), new PlanInput(new Plan(Plan.oneRow(), List.of())), context)
                .get(0);
    }
}
