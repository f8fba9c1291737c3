package dev.penstock.internal.table.merge;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.spi.ErrorCode.BAD_TTL_EXPRESSION;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.function.AggregateCallResolver;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.ScalarCallResolver;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.WindowSpec;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.index.PruningExpressions;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A TTL rule with GROUP BY. It makes one row of the expired rows of each group. A column that it does not set keeps its first value. */
public record TtlRollUp(MergeTree tree, TtlAction.RollUp rule, QueryContext context) {
    private static final Term ALWAYS = new Constant(UINT8, 1L);

    /** The columns that the grouping query sees beside the table's: a row's place in the order of the key, and its sequence. */
    private static final Field RANK = new Field("\0rank", INT64);

    private static final Field SEQUENCE = new Field("\0sequence", INT64);

    /** Refuses a rule that ClickHouse refuses, or that a merge could not apply. */
    public void check() {
        List<String> keys = rule.keys().stream().map(ExpressionPrinter::oneLine).toList();
        if (!keys.equals(tree.clause().primaryKeyElements().stream()
                .limit(keys.size())
                .map(ExpressionPrinter::oneLine)
                .toList())) {
            throw rule.keys()
                    .get(0)
                    .place()
                    .error(BAD_TTL_EXPRESSION, "The GROUP BY of a TTL must be a prefix of the primary key");
        }
        AggregateCallResolver calls = new ScalarCallResolver(BuiltInFunctions.TABLE, context).aggregates();
        rule.values().forEach((name, value) -> {
            if (!tree.table().column(name).isStored() || !calls.hasAggregate(value)) {
                throw value.place()
                        .error(
                                BAD_TTL_EXPRESSION,
                                "The SET of a TTL must give a stored column a value that has an aggregate function");
            }
        });
        PartRows unused = apply(PartRows.of(tree.table(), List.of(), context), ALWAYS);
    }

    /** The rows must be of one partition. The result may not be in the order of the key. */
    PartRows apply(PartRows rows, Term isExpired) {
        return rows.without(isExpired).union(grouped(ranked(rows.only(isExpired)), rows));
    }

    private PartRows ranked(PartRows rows) {
        List<SortKey> order = Stream.concat(
                        tree.clause().sortingKey().stream().map(key -> rows.resolve(key, context)),
                        Stream.of(rows.sequence()))
                .map(SortKey::ascending)
                .toList();
        Assignment rank = Assignment.of(WindowSpec.rowNumber(List.of(), order));
        Map<String, Variable> variables = new LinkedHashMap<>(rows.variables());
        variables.put(RANK.name(), rank.variable());
        variables.put(SEQUENCE.name(), rows.sequence());
        return new PartRows(
                rows.table(),
                new Relation.Window(rows.relation(), List.of(rank)),
                variables,
                Stream.concat(rows.virtualColumns().stream(), Stream.of(RANK, SEQUENCE))
                        .toList(),
                rows.carried());
    }

    /** One row for each group, with the columns of the model. */
    private PartRows grouped(PartRows expired, PartRows model) {
        List<Expression> items = Stream.of(
                        Stream.of(first(SEQUENCE.name())),
                        model.variables().keySet().stream().map(TtlRollUp::first),
                        rule.values().values().stream())
                .flatMap(part -> part)
                .toList();
        TableName table = tree.table().name();
        Plan groups = Analyzer.view(
                Query.Select.over(table, List.of(), items, null, rule.keys(), Query.OrderBy.NONE),
                context.withDefaultSettings()
                        .makingStatesFor(tree.table())
                        .in(table.requireDatabase())
                        .substituting(table, () -> expired),
                Map.of());
        Iterator<Variable> results = groups.variables().iterator();
        Variable sequence = results.next();
        List<Assignment> converted = new ArrayList<>();
        Map<String, Variable> firsts = convert(model.variables().keySet(), results, model, converted);
        Map<String, Variable> set = new LinkedHashMap<>(firsts);
        set.putAll(convert(rule.values().keySet(), results, model, converted));
        Relation relation = new Relation.Extend(groups.relation(), converted);
        return withinPartition(
                new PartRows(tree.table(), relation, firsts, model.virtualColumns(), List.of(sequence)),
                new PartRows(tree.table(), relation, set, model.virtualColumns(), List.of(sequence)));
    }

    private static Expression first(String column) {
        return FunctionCall.of("argMin", SourcePosition.NOWHERE, Identifier.of(column), Identifier.of(RANK.name()));
    }

    /** Adds an assignment for each column, which casts the next result to the column's type. */
    private static Map<String, Variable> convert(
            Set<String> columns, Iterator<Variable> results, PartRows model, List<Assignment> assignments) {
        Map<String, Variable> variables = new LinkedHashMap<>();
        for (String column : columns) {
            Variable variable = Variable.fresh(model.variable(column).type());
            assignments.add(new Assignment(variable, Casts.to(variable.type(), results.next())));
            variables.put(column, variable);
        }
        return variables;
    }

    /** Pruning would miss a row that lay in the wrong partition, so values that would move a row to another one are not set. */
    private PartRows withinPartition(PartRows firsts, PartRows set) {
        List<Expression> partitionKey = tree.clause().partitionKey();
        if (partitionKey.isEmpty()) {
            return set;
        }
        Term moves = BasicTerms.any(partitionKey.stream()
                .map(key -> BasicTerms.isDistinct(firsts.resolve(key, context), set.resolve(key, context)))
                .toList());
        PruningExpressions used = new PruningExpressions(tree.table(), context);
        Analyzer.expressions(partitionKey, used, context);
        return set.with(Maps.asMap(used.columnsRead(), firsts::variable), moves);
    }
}
