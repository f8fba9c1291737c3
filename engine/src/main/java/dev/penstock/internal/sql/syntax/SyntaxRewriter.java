package dev.penstock.internal.sql.syntax;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.penstock.internal.sql.syntax.Definition.AttributeOptions;
import dev.penstock.internal.sql.syntax.Definition.Constraint;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.LambdaExpression;
import dev.penstock.internal.sql.syntax.Expression.Subquery;
import dev.penstock.internal.sql.syntax.Expression.WindowedCall;
import dev.penstock.internal.sql.syntax.FromSource.ArrayJoinSource;
import dev.penstock.internal.sql.syntax.FromSource.FunctionSource;
import dev.penstock.internal.sql.syntax.FromSource.JoinSource;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.FromSource.QuerySource;
import dev.penstock.internal.sql.syntax.Query.GroupBy;
import dev.penstock.internal.sql.syntax.Query.LimitClause;
import dev.penstock.internal.sql.syntax.Query.NamedQuery;
import dev.penstock.internal.sql.syntax.Query.OrderBy;
import dev.penstock.internal.sql.syntax.Query.Ordering;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.Query.SetOperation;
import dev.penstock.internal.sql.syntax.Query.WithFill;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Copies a syntax tree with some of its nodes replaced, inner ones first.
 *
 * @param tables sees the name of each table, but not the names that mean a query of WITH
 * @param expressions must return a node of the kind that it is given
 */
public record SyntaxRewriter(
        UnaryOperator<TableName> tables,
        UnaryOperator<Expression> expressions,
        UnaryOperator<SettingsClause> settings) {

    public static SyntaxRewriter ofTables(UnaryOperator<TableName> tables) {
        return new SyntaxRewriter(tables, UnaryOperator.identity(), UnaryOperator.identity());
    }

    /** Gives a database to the tables that name none, so that a query means the same anywhere. */
    public static SyntaxRewriter qualifying(String database) {
        return ofTables(name -> name.in(database));
    }

    public Definition definition(Definition definition) {
        List<ColumnDeclaration> columns = each(definition.columns(), this::column);
        if (definition instanceof TableDefinition table) {
            return new TableDefinition(
                    columns,
                    each(
                            table.indexes(),
                            index -> new SkipIndex(
                                    index.name(), expression(index.expression()), index.type(), index.granularity())),
                    each(
                            table.constraints(),
                            constraint -> new Constraint(
                                    constraint.name(), constraint.checked(), expression(constraint.condition()))),
                    each(
                            table.projections(),
                            projection -> new ProjectionDeclaration(
                                    projection.name(),
                                    select(projection.query()),
                                    projection.indexType(),
                                    projection.settings())),
                    engine(table.engine()),
                    table.comment());
        }
        if (definition instanceof ViewDefinition view) {
            return new ViewDefinition(
                    columns,
                    ifGiven(view.target(), tables),
                    ifGiven(view.engine(), this::engine),
                    query(view.query()),
                    view.comment(),
                    view.security(),
                    ifGiven(view.refresh(), refresh -> refresh.mapDependencies(tables)));
        }
        if (definition instanceof PlainViewDefinition view) {
            return new PlainViewDefinition(columns, query(view.query()), view.comment(), view.security());
        }
        DictionaryDefinition dictionary = (DictionaryDefinition) definition;
        return new DictionaryDefinition(
                columns,
                eachValue(
                        dictionary.options(),
                        options -> new AttributeOptions(optional(options.expression()), options.flags())),
                dictionary.key(),
                dictionary.source(),
                dictionary.lifetime(),
                dictionary.layout(),
                dictionary.range(),
                settings.apply(dictionary.settings()),
                dictionary.comment());
    }

    private ColumnDeclaration column(ColumnDeclaration column) {
        return column.withTtl(optional(column.ttl()))
                .withComputed(ifGiven(
                        column.computed(),
                        computed ->
                                new ColumnDeclaration.Computed(computed.role(), expression(computed.expression()))));
    }

    private EngineClause engine(EngineClause engine) {
        return new EngineClause(
                engine.name(),
                all(engine.arguments()),
                optional(engine.partitionBy()),
                optional(engine.primaryKey()),
                optional(engine.orderBy()),
                optional(engine.sampleBy()),
                each(engine.ttl(), rule -> new EngineClause.TtlRule(expression(rule.time()), action(rule.action()))),
                settings.apply(engine.settings()));
    }

    private TtlAction action(TtlAction action) {
        if (action instanceof TtlAction.Delete delete) {
            return new TtlAction.Delete(optional(delete.where()));
        }
        return action instanceof TtlAction.RollUp rollUp
                ? new TtlAction.RollUp(all(rollUp.keys()), eachValue(rollUp.values(), this::expression))
                : action;
    }

    public Query query(Query query) {
        if (!(query instanceof SetOperation operation)) {
            return select((Select) query);
        }
        SyntaxRewriter later = this;
        for (NamedQuery named : operation.first().namedQueries()) {
            later = later.seeing(named);
        }
        List<Query> branches = new ArrayList<>();
        for (Query branch : operation.branches()) {
            branches.add((branches.isEmpty() ? this : later).query(branch));
        }
        return new SetOperation(operation.operator(), operation.distinct(), List.copyOf(branches));
    }

    /** A query of WITH sees those before it, and itself if it is recursive. The other clauses see them all. */
    private Select select(Select select) {
        List<NamedQuery> namedQueries = new ArrayList<>();
        SyntaxRewriter inside = this;
        for (NamedQuery named : select.namedQueries()) {
            Query query = (named.isRecursive() ? inside.seeing(named) : inside).query(named.query());
            namedQueries.add(new NamedQuery(named.name(), named.columns(), query, named.isRecursive()));
            inside = inside.seeing(named);
        }
        return inside.clauses(select, List.copyOf(namedQueries));
    }

    private SyntaxRewriter seeing(NamedQuery named) {
        TableName hidden = new TableName(null, named.name());
        return new SyntaxRewriter(name -> name.equals(hidden) ? name : tables.apply(name), expressions, settings);
    }

    private Select clauses(Select select, List<NamedQuery> namedQueries) {
        GroupBy groupBy = select.groupBy();
        OrderBy orderBy = select.orderBy();
        return new Select(
                namedQueries,
                all(select.namedExpressions()),
                select.distinct(),
                all(select.items()),
                ifGiven(select.from(), this::source),
                optional(select.prewhere()),
                optional(select.where()),
                new GroupBy(groupBy.subtotals(), each(groupBy.sets(), this::all), groupBy.withTotals()),
                optional(select.having()),
                eachValue(select.windows(), this::window),
                optional(select.qualify()),
                new OrderBy(each(orderBy.keys(), this::ordering), ifGiven(orderBy.interpolations(), this::allAliased)),
                limit(select.limitBy()),
                limit(select.limit()),
                settings.apply(select.settings()));
    }

    private FromSource source(FromSource source) {
        if (source instanceof NamedSource named) {
            TableName name = tables.apply(named.name());
            String former = named.name().table();
            // Columns may be written with the name that the table had.
            String alias = named.alias() == null && !name.table().equals(former) ? former : named.alias();
            return new NamedSource(name, alias, named.isFinal(), named.sample(), named.place());
        }
        if (source instanceof QuerySource nested) {
            return new QuerySource(query(nested.query()), nested.alias(), nested.columns());
        }
        if (source instanceof FunctionSource called) {
            return new FunctionSource(
                    (FunctionCall) expression(called.function()), called.alias(), called.isFinal(), called.sample());
        }
        if (source instanceof ArrayJoinSource join) {
            return new ArrayJoinSource(source(join.left()), join.keepsEmpty(), all(join.arrays()));
        }
        JoinSource join = (JoinSource) source;
        return new JoinSource(
                source(join.left()),
                source(join.right()),
                join.kind(),
                join.strictness(),
                optional(join.on()),
                each(join.using(), name -> (Identifier) expression(name)),
                join.place());
    }

    private Ordering ordering(Ordering key) {
        return new Ordering(
                expression(key.expression()),
                key.descending(),
                key.nullsFirst(),
                ifGiven(
                        key.fill(),
                        fill -> new WithFill(optional(fill.from()), optional(fill.to()), optional(fill.step()))));
    }

    private LimitClause limit(LimitClause limit) {
        return new LimitClause(optional(limit.count()), optional(limit.offset()), all(limit.by()), limit.withTies());
    }

    private Window window(Window window) {
        UnaryOperator<Window.Bound> bound = given -> new Window.Bound(given.direction(), optional(given.offset()));
        return new Window(
                window.base(),
                all(window.partitionBy()),
                each(window.orderBy(), this::ordering),
                ifGiven(
                        window.frame(),
                        frame -> new Window.Frame(
                                frame.countsRows(), bound.apply(frame.start()), bound.apply(frame.end()))));
    }

    public Expression expression(Expression expression) {
        return expressions.apply(withChildrenRewritten(expression));
    }

    private Expression withChildrenRewritten(Expression expression) {
        SourcePosition place = expression.place();
        if (expression instanceof FunctionCall call) {
            return new FunctionCall(call.name(), all(call.parameters()), all(call.arguments()), place);
        }
        if (expression instanceof Aliased aliased) {
            return new Aliased(expression(aliased.expression()), aliased.alias(), place);
        }
        if (expression instanceof LambdaExpression lambda) {
            return new LambdaExpression(lambda.parameters(), expression(lambda.body()), place);
        }
        if (expression instanceof Subquery subquery) {
            return new Subquery(query(subquery.query()), place);
        }
        if (expression instanceof WindowedCall windowed) {
            return new WindowedCall((FunctionCall) expression(windowed.function()), window(windowed.window()), place);
        }
        return expression instanceof Asterisk asterisk
                ? new Asterisk(asterisk.qualifier(), each(asterisk.modifiers(), this::modifier), place)
                : expression;
    }

    private ColumnModifier modifier(ColumnModifier modifier) {
        if (modifier instanceof ColumnModifier.Replace replace) {
            return new ColumnModifier.Replace(allAliased(replace.replacements()));
        }
        if (modifier instanceof ColumnModifier.Apply apply) {
            return new ColumnModifier.Apply(expression(apply.function()));
        }
        ColumnModifier.ColumnsOrExcept choosing = (ColumnModifier.ColumnsOrExcept) modifier;
        return new ColumnModifier.ColumnsOrExcept(choosing.excludes(), all(choosing.choices()));
    }

    private List<Expression> all(List<Expression> nodes) {
        return each(nodes, this::expression);
    }

    private List<Aliased> allAliased(List<Aliased> nodes) {
        return each(nodes, node -> (Aliased) expression(node));
    }

    private @Nullable Expression optional(@Nullable Expression node) {
        return ifGiven(node, this::expression);
    }

    private static <T> @Nullable T ifGiven(@Nullable T node, UnaryOperator<T> rewrite) {
        return node == null ? null : rewrite.apply(node);
    }

    private static <T> List<T> each(List<T> nodes, UnaryOperator<T> rewrite) {
        List<T> rewritten = new ArrayList<>(nodes);
        rewritten.replaceAll(rewrite);
        return List.copyOf(rewritten);
    }

    private static <T> Map<String, T> eachValue(Map<String, T> nodes, UnaryOperator<T> rewrite) {
        return ImmutableMap.copyOf(Maps.transformValues(nodes, rewrite::apply));
    }
}
