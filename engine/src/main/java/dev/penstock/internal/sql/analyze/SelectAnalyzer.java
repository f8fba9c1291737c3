package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.EMPTY_LIST_OF_COLUMNS_QUERIED;
import static dev.penstock.spi.ErrorCode.NOT_AN_AGGREGATE;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.sql.analyze.step.ExpressionVariables;
import dev.penstock.internal.sql.analyze.step.GroupByCollector;
import dev.penstock.internal.sql.analyze.step.JoinAndDistinctOrder;
import dev.penstock.internal.sql.analyze.step.ResolvedExpression;
import dev.penstock.internal.sql.analyze.step.RowExpandingCalls;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.analyze.step.WindowCallCollector;
import dev.penstock.internal.sql.optimize.RowLimits;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermTraits;
import dev.penstock.internal.sql.print.ResultColumnNames;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.Query.Subtotals;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans one SELECT, in the order that its clauses take effect. */
final class SelectAnalyzer {
    private final Select select;
    private final OuterScope surroundings;
    private final Settings settings;
    private final Aliases aliases;
    private final AnalyzedFrom from;
    private final ExpressionResolver resolver;
    private final RowExpandingCalls expansions = new RowExpandingCalls();
    private final GroupByCollector grouping;
    private final WindowCallCollector windows;
    private final SelectStage stage;
    private final List<Expression> items;
    private final List<ResolvedExpression> afterGrouping = new ArrayList<>();
    private final ExpressionVariables results = new ExpressionVariables();

    private final @Nullable Term where;
    private final @Nullable Term having;
    private final @Nullable Term qualify;
    private final List<Plan.Output> outputs;
    private final OrderAndLimitAnalyzer arrangement;

    SelectAnalyzer(Select select, OuterScope around) {
        around.budget().spendOnSelect();
        int outerReads = around.outer().read().size();
        this.aliases = new Aliases(select.expressions());
        this.select = select;
        this.surroundings = around.enterSelect(select, RecursiveQuery.wantedRows(select));
        this.settings = surroundings.context().settings();
        this.from = new FromAnalyzer(surroundings, aliases).open(select.from());
        this.resolver = new ExpressionResolver(surroundings, from.columns(), aliases);
        this.grouping =
                new GroupByCollector(select.groupBy().subtotals(), settings.get(QuerySettings.GROUP_BY_USE_NULLS));
        this.windows = new WindowCallCollector(select.windows(), surroundings.functions());
        this.stage = new SelectStage(expansions, grouping, windows);
        this.items = resolver.expand(select.items(), trialStage());
        if (items.isEmpty()) {
            throw select.items().get(0).place().error(EMPTY_LIST_OF_COLUMNS_QUERIED, "The SELECT has no columns left");
        }
        List<Expression> filters = new ArrayList<>();
        Expression prewhere = select.prewhere();
        if (prewhere != null && !appliesBeforeFinal(prewhere)) {
            filters.add(prewhere);
        }
        Stream.ofNullable(select.where()).forEach(filters::add);
        this.where = condition(both(filters), stage.beforeGrouping());
        boolean isCorrelated = around.outer().read().size() > outerReads;
        select.groupBy()
                .sets()
                .forEach(
                        set -> grouping.addKeys(set.stream().flatMap(this::keys).toList()));
        this.having = condition(select.having(), stage.beforeWindows());
        this.qualify = condition(select.qualify(), stage);
        List<Variable> variables = items.stream().map(this::result).toList();
        ResultColumnNames names =
                new ResultColumnNames(resolver::nameOf, asterisk -> resolver.expand(List.of(asterisk), trialStage()));
        this.outputs = IntStream.range(0, items.size())
                .mapToObj(i -> new Plan.Output(names.of(items.get(i)), variables.get(i)))
                .toList();
        this.arrangement = new OrderAndLimitAnalyzer(
                select,
                outputs,
                key -> positions(key).stream().map(this::result).toList(),
                resolver,
                surroundings);
        // ClickHouse groups a correlated subquery by what it reads from outside, so that no rows give no group.
        if (grouping.isUsed() && (isCorrelated || settings.get(QuerySettings.EMPTY_RESULT_FOR_EMPTY_SET))) {
            grouping.dropEmptyGroups();
        }
    }

    Plan plan() {
        Relation rows = filtered(windowed(filtered(grouping.isUsed() ? grouped() : selected(), having)), qualify);
        return new Plan(arrangement.apply(projected(rows), results.list()), outputs);
    }

    boolean aggregates() {
        return grouping.isUsed();
    }

    private Relation grouped() {
        requireGrouped();
        Relation groups = grouping.apply(
                () -> expansions.apply(selected(), grouping.inputs()),
                where == null ? from.rowCount() : OptionalLong.empty());
        expansions.forgetApplied();
        return RowLimits.ofGroups(groups, settings);
    }

    /** The one row that WITH TOTALS adds. */
    Plan totals() {
        if (!grouping.isUsed()) {
            throw PenstockException.unsupported("WITH TOTALS without aggregation");
        }
        Relation rows = expansions.apply(selected(), grouping.inputs());
        expansions.forgetApplied();
        rows = grouping.totals(
                rows,
                having == null || settings.get(QuerySettings.TOTALS_MODE).equals("before_having")
                        ? null
                        : groups -> filtered(groups, having));
        expansions.forgetApplied();
        return new Plan(new Limit(projected(windowed(rows)), 0, OptionalLong.of(1)), outputs);
    }

    private boolean appliesBeforeFinal(Expression prewhere) {
        ExpressionResolver own =
                new ExpressionResolver(surroundings, from.first().columns(), aliases);
        return from.first()
                .input()
                .applyPrewhere(() -> own.resolve(prewhere, SelectStage.ROW).condition(prewhere.place()));
    }

    private static @Nullable Expression both(List<Expression> conditions) {
        return conditions.stream()
                .reduce((first, second) -> FunctionCall.of("and", first.place(), first, second))
                .orElse(null);
    }

    private Relation selected() {
        return filtered(from.relation().get(), where);
    }

    private Relation filtered(Relation input, @Nullable Term condition) {
        if (condition == null) {
            return input;
        }
        Relation rows = expansions.apply(input, List.of(condition));
        return condition.traits().hasSubquery()
                ? JoinAndDistinctOrder.keepingOrder(rows, ordered -> new Filter(ordered, condition))
                : new Filter(rows, condition);
    }

    private Relation windowed(Relation rows) {
        return windows.apply(expansions.apply(rows, windows.inputs()));
    }

    private Relation projected(Relation rows) {
        Relation expanded = expansions.apply(rows, results.terms());
        if (!select.orderBy().keys().isEmpty()
                || !TermTraits.of(results.terms(), false).hasSubquery()) {
            return new Project(expanded, results.list());
        }
        return new Project(
                JoinAndDistinctOrder.keepingOrder(expanded, ordered -> new Extend(ordered, results.list())),
                results.variables().stream()
                        .map(result -> new Assignment(result, result))
                        .toList());
    }

    private @Nullable Term condition(@Nullable Expression expression, SelectStage at) {
        return expression == null ? null : resolve(expression, at).condition(expression.place());
    }

    private Variable result(Expression expression) {
        return results.add(resolve(expression, stage));
    }

    private ResolvedExpression resolve(Expression expression, SelectStage at) {
        ResolvedExpression resolved = resolver.resolve(expression, at);
        if (at.grouping() != null) {
            afterGrouping.add(resolved);
        }
        return resolved;
    }

    private Stream<ResolvedExpression> keys(Expression key) {
        Stream<Expression> keys = key instanceof Asterisk all && all.isPlain()
                ? items.stream().flatMap(this::unaggregated)
                : positions(key).stream().flatMap(this::elements);
        return keys.map(each -> resolve(each, stage.beforeGrouping()));
    }

    /** To group by a tuple that is written out is to group by its elements. */
    private Stream<Expression> elements(Expression key) {
        Expression named = key instanceof Identifier name
                ? aliases.find(name.dotted())
                        .filter(alias -> !settings.get(QuerySettings.PREFER_COLUMN_TO_ALIAS))
                        .<Expression>map(alias -> new Aliased(alias.expression(), name.dotted(), name.place()))
                        .orElse(key)
                : key;
        Expression bare = named instanceof Aliased aliased ? aliased.expression() : named;
        if (!(bare instanceof FunctionCall tuple && tuple.name().equals("tuple"))) {
            return Stream.of(key);
        }
        return resolver.expand(tuple.arguments(), trialStage()).stream()
                .map(element -> named instanceof Aliased aliased
                        ? new Aliased(element, aliased.alias(), key.place())
                        : element);
    }

    /** For GROUP BY ALL: the largest parts of an expression that read a column and hold no aggregate. */
    private Stream<Expression> unaggregated(Expression expression) {
        if (expression instanceof LambdaExpression || expression instanceof Asterisk) {
            return Stream.of();
        }
        SelectStage trial = trialStage();
        ResolvedExpression resolved = resolver.resolve(expression, trial);
        if (resolved.ungrouped() == null) {
            return Stream.of();
        }
        boolean aggregates = requireNonNull(trial.grouping()).hasAggregateIn(resolved.term())
                || requireNonNull(trial.windows()).hasCallIn(resolved.term());
        return aggregates ? expression.children().stream().flatMap(this::unaggregated) : Stream.of(expression);
    }

    /**
     * A stage for resolving an expression only to learn about it. It allows every kind of call, and adds none to the
     * plan.
     */
    private SelectStage trialStage() {
        return new SelectStage(
                new RowExpandingCalls(),
                new GroupByCollector(Subtotals.NONE, false),
                new WindowCallCollector(select.windows(), surroundings.functions()));
    }

    /** In GROUP BY, ORDER BY and LIMIT BY, a bare number is the position of a result column, and ALL is all of them. */
    private List<Expression> positions(Expression key) {
        if (key instanceof Asterisk all && all.isPlain()) {
            return items;
        }
        if (!(key instanceof Literal literal && literal.value() instanceof BigInteger position)
                || !settings.get(QuerySettings.POSITIONAL_ARGUMENTS)) {
            return resolver.expand(List.of(key), trialStage());
        }
        if (position.signum() == 0 || position.abs().compareTo(BigInteger.valueOf(items.size())) > 0) {
            throw literal.place()
                    .error(BAD_ARGUMENTS, "There is no column at this position: the query has " + items.size());
        }
        return List.of(items.get(position.signum() > 0 ? position.intValue() - 1 : items.size() + position.intValue()));
    }

    private void requireGrouped() {
        for (ResolvedExpression resolved : afterGrouping) {
            Identifier column = resolved.ungrouped();
            if (column != null) {
                throw column.place()
                        .error(
                                NOT_AN_AGGREGATE,
                                "Column " + SqlQuoting.name(column.dotted())
                                        + " is not under an aggregate function and not in GROUP BY");
            }
        }
    }
}
