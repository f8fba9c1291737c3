package dev.penstock.internal.sql.analyze;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.syntax.Operator.LESS_OR_EQUALS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.INVALID_LIMIT_EXPRESSION;
import static dev.penstock.spi.ErrorCode.INVALID_WITH_FILL_EXPRESSION;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import com.google.common.math.LongMath;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.analyze.step.FillPlanner;
import dev.penstock.internal.sql.analyze.step.FillRange;
import dev.penstock.internal.sql.analyze.step.JoinAndDistinctOrder;
import dev.penstock.internal.sql.analyze.step.LiteralConstants;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Distinct;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.WindowSpec;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Query.LimitClause;
import dev.penstock.internal.sql.syntax.Query.Ordering;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.Query.WithFill;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The clauses that choose and order the result rows of a SELECT: DISTINCT, ORDER BY, LIMIT BY, WITH FILL and LIMIT. */
final class OrderAndLimitAnalyzer {
    private final Select select;
    private final List<Plan.Output> outputs;
    private final ExpressionResolver resolver;
    private final OuterScope surroundings;
    private final List<SortKey> order = new ArrayList<>();
    private final SortedMap<Integer, FillRange> grids = new TreeMap<>();
    private final List<Variable> limitKeys;

    /** The function adds the columns that a key of ORDER BY or LIMIT BY needs, and returns their variables. */
    OrderAndLimitAnalyzer(
            Select select,
            List<Plan.Output> outputs,
            Function<Expression, List<Variable>> keys,
            ExpressionResolver resolver,
            OuterScope surroundings) {
        this.select = select;
        this.outputs = outputs;
        this.resolver = resolver;
        this.surroundings = surroundings;
        for (Ordering ordering : select.orderBy().keys()) {
            keys.apply(ordering.expression()).forEach(column -> addKey(column, ordering));
        }
        this.limitKeys = select.limitBy().by().stream()
                .flatMap(key -> keys.apply(key).stream())
                .toList();
    }

    private void addKey(Variable column, Ordering ordering) {
        if (!(column.type().isDynamic() && surroundings.context().settings().get(QuerySettings.ORDER_BY_DYNAMIC))) {
            Types.requireOrder(column.type(), ILLEGAL_COLUMN);
        }
        SortKey key = new SortKey(column, ordering.descending(), ordering.nullsFirst());
        WithFill fill = ordering.fill();
        if (fill != null) {
            SourcePosition place = ordering.expression().place();
            FillRange grid = place.locating(() ->
                    new FillRange(key, term(fill.from()), term(fill.to()), term(fill.step()), surroundings.context()));
            if (!grids.isEmpty() && !(grid.hasBothEnds() && grids.lastKey() == order.size() - 1)) {
                throw place.error(
                        NOT_IMPLEMENTED, "A second WITH FILL is supported only on the next key, and with FROM and TO");
            }
            grids.put(order.size(), grid);
        }
        order.add(key);
    }

    /** The columns are the outputs and then the keys that are not among them. */
    Relation apply(Relation input, List<Assignment> results) {
        List<Variable> columns = results.stream().map(Assignment::variable).toList();
        Relation rows = input;
        if (select.distinct()) {
            List<Term> shown =
                    outputs.stream().<Term>map(Plan.Output::variable).distinct().toList();
            if (shown.size() < columns.size()) {
                rows = new FirstOfGroup(rows, shown, order);
            } else {
                rows = order.isEmpty() ? JoinAndDistinctOrder.distinct(rows, columns) : new Distinct(rows);
            }
        }
        List<SortKey> keys = order;
        if (!limitKeys.isEmpty()) {
            if (order.isEmpty()) {
                // Without ORDER BY, LIMIT BY keeps the first rows in the order of its input, such as a sorted subquery.
                Variable place = Variable.fresh(INT64);
                rows = new RowPosition(rows, place);
                keys = List.of(SortKey.ascending(place));
            }
            rows = new Relation.LimitBy(
                    rows,
                    List.copyOf(limitKeys),
                    keys,
                    count(select.limitBy().offset()).orElse(0),
                    end(select.limitBy()));
        }
        if (!grids.isEmpty()) {
            rows = new FillPlanner(columns, order, grids, interpolations()).apply(rows);
        } else if (!areConstant(keys, results) && !select.limit().withTies()) {
            rows = new Sort(rows, keys);
        }
        OptionalLong count = count(select.limit().count());
        OptionalLong offset = count(select.limit().offset());
        if (select.limit().withTies()) {
            rows = new Sort(withTies(rows), order);
            count = OptionalLong.empty();
        }
        return count.isEmpty() && offset.isEmpty() ? rows : new Limit(rows, offset.orElse(0), count);
    }

    /** Such keys need no sort, which lets a LIMIT end an endless input. */
    private static boolean areConstant(List<SortKey> keys, List<Assignment> results) {
        return keys.stream()
                .allMatch(key -> results.stream()
                        .anyMatch(result -> result.variable().equals(key.term())
                                && result.term().traits().isConstant()));
    }

    /** The rows up to the end of the LIMIT, and those that tie with the last of them. */
    private Relation withTies(Relation rows) {
        Assignment rank = Assignment.of(new WindowSpec(List.of(), SortKey.placingNan(order)).apply(INT64, "rank"));
        return new Filter(
                new Relation.Window(rows, List.of(rank)),
                compare(rank.variable(), LESS_OR_EQUALS, Constant.of(end(select.limit()))));
    }

    private long end(LimitClause limit) {
        return LongMath.saturatedAdd(
                count(limit.offset()).orElse(0), count(limit.count()).orElse(0));
    }

    private Map<Variable, UnaryOperator<Term>> interpolations() {
        Map<Variable, UnaryOperator<Term>> steps = new LinkedHashMap<>();
        List<Aliased> given = select.orderBy().interpolations();
        List<Plan.Output> free = outputs.stream()
                .filter(output -> order.stream().noneMatch(key -> key.term().equals(output.variable())))
                .toList();
        if (given == null) {
            return steps;
        }
        if (given.isEmpty()) {
            free.forEach(output -> steps.put(output.variable(), UnaryOperator.identity()));
        }
        for (Aliased each : given) {
            Plan.Output output = free.stream()
                    .filter(candidate -> candidate.name().equals(each.alias()))
                    .findFirst()
                    .orElseThrow(() -> each.place()
                            .error(
                                    INVALID_WITH_FILL_EXPRESSION,
                                    "INTERPOLATE needs a result column that is not in ORDER BY"));
            steps.put(output.variable(), previous -> interpolated(each, previous));
        }
        return steps;
    }

    private Term interpolated(Aliased step, Term previous) {
        List<SourceColumn> columns = outputs.stream()
                .map(output -> new SourceColumn(output.name(), () -> {
                    if (!output.name().equals(step.alias())) {
                        throw step.place().error(NOT_IMPLEMENTED, "INTERPOLATE from another column is not supported");
                    }
                    return previous;
                }))
                .toList();
        ExpressionResolver own = new ExpressionResolver(
                surroundings, FromColumns.of(columns), new Aliases(Stream.of(step.expression())));
        return Casts.to(
                previous.type(), own.resolve(step.expression(), SelectStage.ROW).term());
    }

    private @Nullable Term term(@Nullable Expression expression) {
        return expression == null
                ? null
                : resolver.resolve(expression, SelectStage.ROW).term();
    }

    private OptionalLong count(@Nullable Expression expression) {
        return expression == null
                ? OptionalLong.empty()
                : OptionalLong.of(LiteralConstants.count(
                        expression,
                        resolver.resolve(expression, SelectStage.ROW).term(),
                        surroundings.context(),
                        INVALID_LIMIT_EXPRESSION));
    }
}
