package dev.penstock.internal.analyze;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;
import static dev.penstock.internal.error.ErrorCode.INVALID_LIMIT_EXPRESSION;
import static dev.penstock.internal.error.ErrorCode.NOT_AN_AGGREGATE;

import dev.penstock.internal.function.Parameter;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.Distinct;
import dev.penstock.internal.plan.Relation.Filter;
import dev.penstock.internal.plan.Relation.FirstOfGroup;
import dev.penstock.internal.plan.Relation.Limit;
import dev.penstock.internal.plan.Relation.Project;
import dev.penstock.internal.plan.Relation.Sort;
import dev.penstock.internal.plan.Relation.SortKey;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.print.ColumnNames;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Asterisk;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.type.Quoting;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans one SELECT, in the order that its clauses take effect. */
final class SelectAnalyzer {
    /** A result column. Keys are resolved before grouping and results after it, so it can be resolved either way. */
    private record Item(String name, Function<@Nullable Grouping, Resolved> resolution) {}

    private final Select select;
    private final Context context;
    private final Input input;
    private final Columns columns;
    private final Resolver resolver;
    private final List<Item> items = new ArrayList<>();
    private final Grouping grouping = new Grouping();
    private final List<Resolved> afterGrouping = new ArrayList<>();

    SelectAnalyzer(Select select, Surroundings surroundings) {
        this.select = select;
        this.context = surroundings.context();
        Sources.Opened from = Sources.open(select.from(), surroundings);
        this.input = from.input();
        this.columns = from.columns();
        this.resolver = new Resolver(surroundings, columns, new Aliases(select.expressions()));
        select.items().forEach(this::addItem);
    }

    private void addItem(Expression expression) {
        if (expression instanceof Asterisk asterisk) {
            columns.expand(asterisk)
                    .forEach(column -> items.add(
                            new Item(column.name(), stage -> resolver.resolve(column, asterisk.place(), stage))));
        } else {
            items.add(new Item(
                    new ColumnNames(resolver::nameOf).of(expression), stage -> resolver.resolve(expression, stage)));
        }
    }

    Plan plan() {
        Optional<Term> where = Optional.ofNullable(select.where())
                .map(expression -> condition(expression, resolver.resolve(expression, null)));
        select.groupBy().forEach(key -> grouping.addKey(positional(key, null)));
        Optional<Term> having = Optional.ofNullable(select.having())
                .map(expression -> condition(expression, late(resolver.resolve(expression, grouping))));
        Assignments results = new Assignments();
        List<Plan.Output> outputs = items.stream()
                .map(item -> new Plan.Output(
                        item.name(), results.add(late(item.resolution().apply(grouping)))))
                .toList();
        int resultCount = results.list().size();
        List<SortKey> order = select.orderBy().stream()
                .map(ordering -> new SortKey(
                        results.add(late(positional(ordering.expression(), grouping))),
                        ordering.descending(),
                        ordering.nullsFirst()))
                .toList();

        Relation rows = filtered(input.relation(), where);
        if (grouping.isUsed()) {
            requireGrouped();
            rows = grouping.apply(rows, where.isPresent() ? OptionalLong.empty() : input.rowCount());
        }
        rows = new Project(filtered(rows, having), results.list());
        if (select.distinct()) {
            boolean sortsByMore = results.list().size() > resultCount;
            rows = sortsByMore
                    ? new FirstOfGroup(
                            rows,
                            outputs.stream().<Term>map(Plan.Output::variable).toList(),
                            order)
                    : new Distinct(rows);
        }
        return new Plan(limited(order.isEmpty() ? rows : new Sort(rows, order)), outputs);
    }

    /** In GROUP BY and ORDER BY, a bare number is the position of a result column. */
    private Resolved positional(Expression expression, @Nullable Grouping stage) {
        if (!(expression instanceof Literal literal && literal.value() instanceof BigInteger position)) {
            return resolver.resolve(expression, stage);
        }
        if (position.signum() == 0 || position.abs().compareTo(BigInteger.valueOf(items.size())) > 0) {
            throw literal.place()
                    .error(BAD_ARGUMENTS, "There is no column at this position: the query has " + items.size());
        }
        return items.get(position.signum() > 0 ? position.intValue() - 1 : items.size() + position.intValue())
                .resolution()
                .apply(stage);
    }

    private Resolved late(Resolved resolved) {
        afterGrouping.add(resolved);
        return resolved;
    }

    private void requireGrouped() {
        for (Resolved resolved : afterGrouping) {
            Identifier column = resolved.ungrouped();
            if (column != null) {
                throw column.place()
                        .error(
                                NOT_AN_AGGREGATE,
                                "Column " + Quoting.name(column.dotted())
                                        + " is not under an aggregate function and not in GROUP BY");
            }
        }
    }

    private static Term condition(Expression expression, Resolved resolved) {
        if (!Parameter.CONDITION.accepts().test(resolved.term().type().bare())) {
            throw expression
                    .place()
                    .error(
                            ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER,
                            "A filter must be a number or a Bool, not "
                                    + resolved.term().type());
        }
        return resolved.term();
    }

    private static Relation filtered(Relation rows, Optional<Term> condition) {
        return condition.<Relation>map(term -> new Filter(rows, term)).orElse(rows);
    }

    private Relation limited(Relation rows) {
        OptionalLong limit = count(select.limit());
        OptionalLong offset = count(select.offset());
        return limit.isEmpty() && offset.isEmpty() ? rows : new Limit(rows, offset.orElse(0), limit);
    }

    private OptionalLong count(@Nullable Expression expression) {
        return expression == null
                ? OptionalLong.empty()
                : OptionalLong.of(Constants.count(
                        expression, resolver.resolve(expression, null).term(), context, INVALID_LIMIT_EXPRESSION));
    }
}
