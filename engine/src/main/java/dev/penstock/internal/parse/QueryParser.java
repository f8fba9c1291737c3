package dev.penstock.internal.parse;

import static dev.penstock.internal.error.ErrorCode.EXPECTED_ALL_OR_DISTINCT;

import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.NamedQuery;
import dev.penstock.internal.syntax.Query.Ordering;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.syntax.Query.Union;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.Source;
import dev.penstock.internal.syntax.Source.FunctionSource;
import dev.penstock.internal.syntax.Source.NamedSource;
import dev.penstock.internal.syntax.Source.QuerySource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads SELECT and its clauses. */
final class QueryParser {
    private static final List<String> JOIN_WORDS = List.of(
            ",", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "ANY", "ALL", "ASOF", "SEMI", "ANTI", "GLOBAL",
            "PASTE");

    private final Tokens tokens;
    private final ExpressionParser expressions;

    QueryParser(Tokens tokens) {
        this.tokens = tokens;
        this.expressions = new ExpressionParser(tokens, this);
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
        return tokens.nested(() -> {
            List<Query> branches = new ArrayList<>(List.of(branch()));
            while (tokens.accept("UNION")) {
                boolean distinct = tokens.accept("DISTINCT");
                if (!distinct && !tokens.accept("ALL")) {
                    throw tokens.place().error(EXPECTED_ALL_OR_DISTINCT, "Expected ALL or DISTINCT after UNION");
                }
                branches.add(branch());
                if (distinct) {
                    tokens.deepen();
                    branches = new ArrayList<>(List.of(new Union(true, List.copyOf(branches))));
                }
            }
            tokens.refuse("INTERSECT", "EXCEPT", "INTO OUTFILE");
            return branches.size() == 1 ? branches.get(0) : new Union(false, List.copyOf(branches));
        });
    }

    private Query branch() {
        return tokens.at("(") ? parenthesized() : select();
    }

    private Select select() {
        List<NamedQuery> namedQueries = new ArrayList<>();
        List<Expression> namedExpressions = new ArrayList<>();
        if (tokens.accept("WITH")) {
            tokens.refuse("RECURSIVE");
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
        tokens.refuse("DISTINCT ON");
        boolean distinct = tokens.accept("DISTINCT");
        List<Expression> items = items();
        Source from = tokens.accept("FROM") ? source() : null;
        refuseJoins();
        Expression where = both(clause("PREWHERE"), clause("WHERE"));
        List<Expression> groupBy = groupBy();
        Expression having = clause("HAVING");
        tokens.refuse("WINDOW", "QUALIFY");
        List<Ordering> orderBy = tokens.accept("ORDER BY") ? tokens.commaSeparated(this::ordering) : List.of();
        Expression limit = clause("LIMIT");
        Expression offset = clause("OFFSET");
        if (limit != null && offset == null && tokens.accept(",")) {
            offset = limit;
            limit = expressions.expression();
        }
        if (tokens.at("BY")) {
            throw tokens.unsupported("LIMIT BY");
        }
        tokens.refuse("WITH TIES");
        return new Select(
                List.copyOf(namedQueries),
                List.copyOf(namedExpressions),
                distinct,
                items,
                from,
                where,
                groupBy,
                having,
                orderBy,
                limit,
                offset,
                settings());
    }

    private List<Expression> items() {
        List<Expression> items = new ArrayList<>();
        do {
            items.add(expressions.item());
        } while (tokens.accept(",") && !tokens.at("FROM"));
        return List.copyOf(items);
    }

    Source source() {
        Place place = tokens.place();
        if (tokens.at("(")) {
            return new QuerySource(parenthesized(), expressions.alias());
        }
        if (tokens.peek(1).is("(")) {
            String name = tokens.name();
            tokens.next();
            return new FunctionSource(
                    new Invocation(name, List.of(), tokens.until(")", expressions::expression), place),
                    expressions.alias());
        }
        return new NamedSource(tokens.tableName(), expressions.alias(), tokens.accept("FINAL"), place);
    }

    private void refuseJoins() {
        tokens.refuse("SAMPLE", "ARRAY JOIN", "LEFT ARRAY JOIN");
        if (JOIN_WORDS.stream().anyMatch(tokens::at)) {
            throw tokens.unsupported("JOIN");
        }
    }

    private List<Expression> groupBy() {
        tokens.refuse("GROUP BY ROLLUP (", "GROUP BY CUBE (", "GROUP BY GROUPING SETS", "GROUP BY ALL");
        List<Expression> keys = tokens.accept("GROUP BY") ? tokens.commaSeparated(expressions::aliased) : List.of();
        tokens.refuse("WITH TOTALS", "WITH ROLLUP", "WITH CUBE");
        return keys;
    }

    private Ordering ordering() {
        tokens.refuse("ALL");
        Expression expression = expressions.aliased();
        boolean descending = !tokens.acceptAny("ASC", "ASCENDING") && tokens.acceptAny("DESC", "DESCENDING");
        boolean nullsFirst = !tokens.accept("NULLS LAST") && tokens.accept("NULLS FIRST");
        tokens.refuse("COLLATE", "WITH FILL");
        return new Ordering(expression, descending, nullsFirst);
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
            values.put(
                    name,
                    Literals.accept(tokens)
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
