package dev.penstock.internal.parse;

import static dev.penstock.internal.error.ErrorCode.EXPECTED_ALL_OR_DISTINCT;
import static dev.penstock.internal.error.ErrorCode.WITH_TIES_WITHOUT_ORDER_BY;

import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.GroupBy;
import dev.penstock.internal.syntax.Query.LimitClause;
import dev.penstock.internal.syntax.Query.NamedQuery;
import dev.penstock.internal.syntax.Query.OrderBy;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.syntax.Query.SetOperation;
import dev.penstock.internal.syntax.Query.SetOperator;
import dev.penstock.internal.syntax.Query.Subtotals;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.Source;
import dev.penstock.internal.syntax.Window;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads SELECT and its clauses. */
final class QueryParser {
    private final Tokens tokens;
    private final ExpressionParser expressions;
    private final SourceParser sources;
    private final OrderParser orders;

    QueryParser(Tokens tokens) {
        this.tokens = tokens;
        this.expressions = new ExpressionParser(tokens, this);
        this.sources = new SourceParser(tokens, expressions, this);
        this.orders = new OrderParser(tokens, expressions);
    }

    ExpressionParser expressions() {
        return expressions;
    }

    boolean atQuery() {
        return tokens.at("SELECT") || tokens.at("WITH") || tokens.at("(");
    }

    boolean atSubquery() {
        return tokens.at("( SELECT") || tokens.at("( WITH");
    }

    Query parenthesized() {
        tokens.expect("(");
        Query query = query();
        tokens.expect(")");
        return query;
    }

    Query query() {
        return tokens.nested(() -> continued(branch()));
    }

    boolean atSetOperator() {
        return Arrays.stream(SetOperator.values()).anyMatch(operator -> tokens.at(operator.name()));
    }

    /** The query that starts with a branch. INTERSECT binds more tightly than UNION and EXCEPT. */
    Query continued(Query first) {
        List<Query> branches = new ArrayList<>(List.of(intersection(first)));
        while (atSetOperator()) {
            SetOperator operator = tokens.next().is("UNION") ? SetOperator.UNION : SetOperator.EXCEPT;
            boolean distinct = quantifier(operator);
            Query next = intersection(branch());
            if (operator == SetOperator.UNION && !distinct) {
                branches.add(next);
            } else {
                tokens.deepen();
                List<Query> operands = operator == SetOperator.UNION
                        ? Stream.concat(branches.stream(), Stream.of(next)).toList()
                        : List.of(concatenation(branches), next);
                branches = new ArrayList<>(List.of(new SetOperation(operator, distinct, operands)));
            }
        }
        tokens.refuse("INTO OUTFILE");
        return concatenation(branches);
    }

    private static Query concatenation(List<Query> branches) {
        return branches.size() == 1
                ? branches.get(0)
                : new SetOperation(SetOperator.UNION, false, List.copyOf(branches));
    }

    private Query intersection(Query first) {
        Query result = first;
        while (tokens.accept("INTERSECT")) {
            tokens.deepen();
            result = new SetOperation(
                    SetOperator.INTERSECT, quantifier(SetOperator.INTERSECT), List.of(result, branch()));
        }
        return result;
    }

    /** Whether it is DISTINCT. */
    private boolean quantifier(SetOperator operator) {
        boolean distinct = tokens.accept("DISTINCT");
        if (!distinct && !tokens.accept("ALL") && operator == SetOperator.UNION) {
            throw tokens.place().error(EXPECTED_ALL_OR_DISTINCT, "Expected ALL or DISTINCT after UNION");
        }
        return distinct;
    }

    private Query branch() {
        return tokens.at("(") ? parenthesized() : select();
    }

    private Select select() {
        List<NamedQuery> namedQueries = new ArrayList<>();
        List<Expression> namedExpressions = new ArrayList<>();
        if (tokens.accept("WITH")) {
            if (!tokens.at("RECURSIVE AS")) {
                tokens.refuse("RECURSIVE");
            }
            do {
                if (tokens.peek().isName()
                        && tokens.peek(1).is("AS")
                        && tokens.peek(2).is("(")) {
                    String name = tokens.name();
                    tokens.next();
                    namedQueries.add(new NamedQuery(name, parenthesized()));
                } else {
                    namedExpressions.add(expressions.aliased());
                }
            } while (tokens.accept(","));
        }
        tokens.expect("SELECT");
        List<Expression> distinctOn =
                tokens.accept("DISTINCT ON (") ? tokens.until(")", expressions::aliased) : List.of();
        boolean distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
        List<Expression> items = items();
        Source from = tokens.accept("FROM") ? sources.joined() : null;
        Expression where = both(clause("PREWHERE"), clause("WHERE"));
        GroupBy groupBy = groupBy();
        Expression having = clause("HAVING");
        Map<String, Window> windows = orders.namedWindows();
        Expression qualify = clause("QUALIFY");
        OrderBy orderBy = orders.orderBy();
        LimitClause limit = limit(orderBy);
        LimitClause limitBy = LimitClause.NONE;
        if (!distinctOn.isEmpty()) {
            limitBy = new LimitClause(new Literal(BigInteger.ONE, tokens.place()), null, distinctOn, false);
        } else if (limit.count() != null && tokens.accept("BY")) {
            limitBy =
                    new LimitClause(limit.count(), limit.offset(), tokens.commaSeparated(expressions::aliased), false);
            limit = limit(orderBy);
        }
        return new Select(
                List.copyOf(namedQueries),
                List.copyOf(namedExpressions),
                distinct,
                items,
                from,
                where,
                groupBy,
                having,
                windows,
                qualify,
                orderBy,
                limitBy,
                limit,
                settings());
    }

    private LimitClause limit(OrderBy orderBy) {
        Expression count = clause("LIMIT");
        Expression offset = clause("OFFSET");
        if (count != null && offset == null && tokens.accept(",")) {
            offset = count;
            count = expressions.aliased();
        }
        tokens.acceptAny("ROWS", "ROW");
        if (count == null && tokens.acceptAny("FETCH FIRST", "FETCH NEXT")) {
            count = expressions.expression();
            tokens.acceptAny("ROWS", "ROW");
            tokens.accept("ONLY");
        }
        if (tokens.at("WITH TIES") && orderBy.keys().isEmpty()) {
            throw tokens.place().error(WITH_TIES_WITHOUT_ORDER_BY, "WITH TIES needs an ORDER BY");
        }
        return new LimitClause(count, offset, List.of(), count != null && tokens.accept("WITH TIES"));
    }

    private List<Expression> items() {
        List<Expression> items = new ArrayList<>();
        do {
            items.add(expressions.item());
        } while (tokens.accept(",") && !tokens.at("FROM"));
        return List.copyOf(items);
    }

    Source source() {
        return sources.single();
    }

    Window window() {
        return orders.window();
    }

    private GroupBy groupBy() {
        Subtotals subtotals = Subtotals.NONE;
        List<List<Expression>> sets = GroupBy.NONE.sets();
        if (tokens.accept("GROUP BY GROUPING SETS (")) {
            subtotals = Subtotals.GROUPING_SETS;
            sets = tokens.commaSeparated(this::groupingSet);
            tokens.expect(")");
        } else if (tokens.accept("GROUP BY")) {
            if (tokens.at("ROLLUP (") || tokens.at("CUBE (")) {
                subtotals = tokens.next().is("CUBE") ? Subtotals.CUBE : Subtotals.ROLLUP;
                sets = List.of(groupingSet());
            } else {
                sets = List.of(tokens.commaSeparated(expressions::key));
                subtotals = tokens.accept("WITH ROLLUP")
                        ? Subtotals.ROLLUP
                        : tokens.accept("WITH CUBE") ? Subtotals.CUBE : Subtotals.NONE;
            }
        }
        return new GroupBy(subtotals, sets, tokens.accept("WITH TOTALS"));
    }

    private List<Expression> groupingSet() {
        return tokens.accept("(") ? tokens.until(")", expressions::aliased) : List.of(expressions.aliased());
    }

    /** A SETTINGS clause, if one is next. */
    SettingsClause settings() {
        return tokens.accept("SETTINGS") ? assignments() : SettingsClause.NONE;
    }

    SettingsClause assignments() {
        Map<String, Expression.Literal> values = new LinkedHashMap<>();
        do {
            String name = tokens.name();
            tokens.expect("=");
            boolean isList = name.startsWith(QuerySettings.PARAMETER_PREFIX)
                    && Stream.of("[", "(", "{").anyMatch(tokens::at);
            values.put(
                    name,
                    isList
                            ? new Literal(tokens.bracketed(), tokens.place())
                            : Literals.accept(tokens)
                                    .orElseThrow(() -> tokens.expected("a number or a string in single quotes")));
        } while (tokens.accept(","));
        return new SettingsClause(values);
    }

    private @Nullable Expression clause(String keyword) {
        return tokens.accept(keyword) ? expressions.aliased() : null;
    }

    private static @Nullable Expression both(@Nullable Expression first, @Nullable Expression second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        return Invocation.of("and", first.place(), first, second);
    }
}
