package dev.penstock.internal.sql.analyze;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.aggregate.MixedLayoutsException;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.context.PlanInput;
import dev.penstock.internal.sql.context.VisibleColumns;
import dev.penstock.internal.sql.optimize.Optimizer;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.spi.TimeZones;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** Turns parsed queries into optimized plans, and parsed expressions into terms. */
public final class Analyzer {
    public static final List<String> TABLE_FUNCTIONS = TableFunctions.NAMES;

    private Analyzer() {}

    public static Plan query(Query query, AnalysisContext context) {
        return query(query, context, Map.of());
    }

    /** Plans a top-level query, to which the settings {@code limit} and {@code offset} also apply. */
    public static Plan result(Query query, AnalysisContext context) {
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

    /** Plans the query of an INSERT, in which the table function {@code input} stands for the given rows. */
    public static Plan overInput(Query query, Plan input, AnalysisContext context) {
        return Optimizer.optimize(
                inOneLayout(
                        context,
                        chosen -> QueryAnalyzer.analyze(query, new OuterScope(chosen).withInsertedData(input))),
                context);
    }

    /** The query of a view, with constants for its parameters. */
    public static Plan query(Query query, AnalysisContext context, Map<String, Term> parameters) {
        return Optimizer.optimize(view(query, context, parameters), context);
    }

    /** The same, for a plan that becomes part of another and is optimized with it, so that the other's filters reach its tables. */
    public static Plan view(Query query, AnalysisContext context, Map<String, Term> parameters) {
        return inOneLayout(context, chosen -> {
            OuterScope surroundings = new OuterScope(chosen, parameters);
            return query instanceof Select select
                    ? new SelectAnalyzer(select, surroundings).plan()
                    : QueryAnalyzer.analyze(query, surroundings);
        });
    }

    /** A query that mixes new states with stored ones of Penstock 0.1 is planned again, making its new ones like those. */
    private static Plan inOneLayout(AnalysisContext context, Function<AnalysisContext, Plan> planner) {
        try {
            return planner.apply(context);
        } catch (MixedLayoutsException e) {
            if (context.makesLegacyStates()) {
                throw e;
            }
            return planner.apply(context.with(SettingsClause.of(QuerySettings.LEGACY_STATES, true)));
        }
    }

    /** The columns of a subquery or a table function. Those of {@code merge} have the defaults and comments of its tables. */
    public static List<ColumnDeclaration> columnsOf(FromSource source, AnalysisContext context) {
        List<Field> fields = query(Select.allFrom(source), context).fields();
        return source instanceof FromSource.FunctionSource call
                        && call.function().name().equalsIgnoreCase("merge")
                ? new TableFunctions(call.function(), new OuterScope(context))
                        .open(call)
                        .columns()
                : fields.stream().map(ColumnDeclaration::of).toList();
    }

    /** The one row that follows the result of a query WITH TOTALS. */
    public static Optional<Plan> totals(Query query, AnalysisContext context) {
        return TotalsAnalyzer.hasTotals(query, new OuterScope(context))
                ? Optional.of(Optimizer.optimize(
                        inOneLayout(context, chosen -> TotalsAnalyzer.plan(query, new OuterScope(chosen))), context))
                : Optional.empty();
    }

    /** Expressions of a table's definition, such as a key or a default. They mean the same in every session. */
    public static List<Term> expressions(List<Expression> expressions, VisibleColumns input, AnalysisContext context) {
        return TimeZones.withinServers(
                () -> expressionsInCurrentZone(expressions, input, CallSettingsRewriter.withoutScalarFlags(context)));
    }

    /** Expressions of one row that a statement brings, such as a mutation's condition. */
    public static List<Term> expressionsInCurrentZone(
            List<Expression> expressions, VisibleColumns input, AnalysisContext context) {
        OuterScope surroundings = new OuterScope(context);
        ExpressionResolver resolver = new ExpressionResolver(
                surroundings, FromColumns.of(input, List.of(), surroundings), new Aliases(expressions.stream()));
        return expressions.stream()
                .map(expression -> resolver.resolve(expression, SelectStage.ROW).term())
                .toList();
    }

    /** A call of {@code file}, {@code url} or {@code s3} that stands outside a query. */
    public static FileFunctionCall fileCall(Expression.FunctionCall function, AnalysisContext context) {
        return new FileCallReader(new TableFunctions(function, new OuterScope(context))).read(Optional.empty());
    }

    /** An expression that reads no column. */
    public static Term constantExpression(Expression expression, AnalysisContext context) {
        return expressionsInCurrentZone(List.of(expression), new PlanInput(new Plan(Plan.oneRow(), List.of())), context)
                .get(0);
    }
}
