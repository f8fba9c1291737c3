package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.EXPECTED_ALL_OR_DISTINCT;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.WITH_TIES_WITHOUT_ORDER_BY;

import dev.penstock.internal.base.setting.ClickHouseSetting;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.InlineDisk;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.GroupBy;
import dev.penstock.internal.sql.syntax.Query.LimitClause;
import dev.penstock.internal.sql.syntax.Query.NamedQuery;
import dev.penstock.internal.sql.syntax.Query.OrderBy;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.Query.SetOperation;
import dev.penstock.internal.sql.syntax.Query.SetOperator;
import dev.penstock.internal.sql.syntax.Query.Subtotals;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Window;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads SELECT and its clauses. */
final class QueryParser {
    private final TokenStream tokens;
    private final ExpressionParser expressions;
    private final SourceParser sources;
    private final OrderParser orders;

    QueryParser(TokenStream tokens) {
        this.tokens = tokens;
        this.expressions = new ExpressionParser(tokens, this);
        this.sources = new SourceParser(tokens, expressions, this);
        this.orders = new OrderParser(tokens, expressions);
    }

    ExpressionParser expressions() {
        return expressions;
    }

    boolean atQuery() {
        return tokens.at("SELECT") || tokens.at("WITH") || tokens.at("FROM") || tokens.at("(");
    }

    boolean atSubquery() {
        return tokens.at("( SELECT") || tokens.at("( WITH");
    }

    Query parenthesized() {
        return tokens.parenthesized(this::query);
    }

    Query query() {
        return tokens.nested(() -> setOperations(branch()));
    }

    boolean atSetOperator() {
        return Arrays.stream(SetOperator.values()).anyMatch(operator -> tokens.at(operator.name()));
    }

    /** Reads the set operations that follow a first branch. INTERSECT binds more tightly than UNION and EXCEPT. */
    Query setOperations(Query first) {
        List<Query> branches = new ArrayList<>(List.of(intersection(first)));
        while (atSetOperator()) {
            SetOperator operator = tokens.next().is("UNION") ? SetOperator.UNION : SetOperator.EXCEPT;
            boolean distinct = quantifier(operator);
            Query next = intersection(branch());
            if (operator == SetOperator.UNION && !distinct) {
                branches.add(next);
            } else {
                tokens.enterLevel();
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
            tokens.enterLevel();
            result = new SetOperation(
                    SetOperator.INTERSECT, quantifier(SetOperator.INTERSECT), List.of(result, branch()));
        }
        return result;
    }

    /** Reads the ALL or DISTINCT of a set operation, and returns whether duplicates are removed. */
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
            boolean isRecursive = !tokens.at("RECURSIVE AS") && tokens.accept("RECURSIVE");
            do {
                if (atNamedQuery()) {
                    String name = tokens.name();
                    List<String> columns = tokens.optionalList(tokens::name);
                    tokens.expect("AS");
                    tokens.accept("MATERIALIZED");
                    namedQueries.add(new NamedQuery(name, columns, parenthesized(), isRecursive));
                } else {
                    namedExpressions.add(expressions.aliased());
                }
            } while (tokens.accept(","));
        }
        if (tokens.at("INSERT INTO")) {
            throw tokens.place().error(NOT_IMPLEMENTED, "WITH before INSERT is not supported. Put it before SELECT");
        }
        FromSource leading = tokens.accept("FROM") ? sources.joined() : null;
        tokens.expect("SELECT");
        List<Expression> distinctOn =
                tokens.accept("DISTINCT ON (") ? tokens.listUntil(")", expressions::aliased) : List.of();
        boolean distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
        LimitClause top = top();
        List<Expression> items = items();
        FromSource from = leading == null && tokens.accept("FROM") ? sources.joined() : leading;
        Expression prewhere = clause("PREWHERE");
        Expression where = clause("WHERE");
        GroupBy groupBy = groupBy();
        Expression having = clause("HAVING");
        Map<String, Window> windows = orders.namedWindows();
        Expression qualify = clause("QUALIFY");
        OrderBy orderBy = orders.orderBy();
        LimitClause limit = top.count() == null ? limit(orderBy) : top;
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
                prewhere,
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

    private boolean atNamedQuery() {
        int ahead = 1;
        if (tokens.peek(ahead).is("(")) {
            do {
                ahead += 2;
            } while (tokens.peek(ahead - 1).isName() && tokens.peek(ahead).is(","));
            if (!tokens.peek(ahead++).is(")")) {
                return false;
            }
        }
        return tokens.peek().isName()
                && tokens.peek(ahead).is("AS")
                && tokens.peek(ahead + (tokens.peek(ahead + 1).is("MATERIALIZED") ? 2 : 1))
                        .is("(");
    }

    private LimitClause top() {
        if (!tokens.at("TOP") || tokens.peek(1).form() != Token.Form.NUMBER) {
            return LimitClause.NONE;
        }
        tokens.next();
        return new LimitClause(LiteralParser.accept(tokens).orElseThrow(), null, List.of(), false);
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
        } while (tokens.accept(",")
                && !atFromClause()
                && !tokens.at(";")
                && tokens.peek().form() != Token.Form.END);
        return List.copyOf(items);
    }

    /** Whether FROM is a keyword here, and not the name of a column. */
    boolean atFromClause() {
        if (!tokens.at("FROM")) {
            return false;
        }
        Token next = tokens.peek(1);
        return next.is("(")
                || (next.isName()
                        && Stream.of("FROM", "AS", "IN", "IS", "LIKE", "AND", "OR")
                                .noneMatch(next::is));
    }

    /** The columns that a call of the table function {@code input} has declared so far, or none. */
    List<Field> inputFields() {
        return sources.inputFields();
    }

    FromSource source() {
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
        return tokens.accept("(") ? tokens.listUntil(")", expressions::aliased) : List.of(expressions.aliased());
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
            tokens.refuse("DEFAULT");
            values.put(name, name.equals(InlineDisk.SETTING) && tokens.at("DISK (") ? inlineDisk() : valueOf(name));
        } while (tokens.accept(","));
        return new SettingsClause(values);
    }

    private Literal inlineDisk() {
        SourcePosition place = tokens.place();
        tokens.expect("DISK (");
        Map<String, Expression> parameters = new LinkedHashMap<>();
        do {
            String name = tokens.name();
            tokens.expect("=");
            SourcePosition valuePlace = tokens.place();
            if (tokens.at("DISK (")) {
                throw valuePlace.error(
                        NOT_IMPLEMENTED,
                        "A disk inside a disk is not supported. Each disk of type s3 is cached by itself");
            }
            boolean isWord = tokens.peek().isName() && !tokens.at("TRUE") && !tokens.at("FALSE");
            parameters.put(
                    name, isWord ? new Expression.Identifier(List.of(tokens.name()), valuePlace) : settingValue());
        } while (tokens.accept(","));
        tokens.expect(")");
        return new Literal(new InlineDisk(parameters), place);
    }

    /** What follows SET. A name alone turns its setting on. */
    Statement.SetSettings set() {
        Map<String, Expression.Literal> values = new LinkedHashMap<>();
        Set<String> defaults = new HashSet<>();
        do {
            SourcePosition place = tokens.place();
            String name = tokens.name();
            if (tokens.accept("= DEFAULT")) {
                values.remove(name);
                defaults.add(name);
            } else if (tokens.at("=") || !ClickHouseSetting.isQueryFlag(name)) {
                tokens.expect("=");
                values.put(name, valueOf(name));
            } else {
                values.put(name, new Literal(true, place));
            }
        } while (tokens.accept(","));
        return new Statement.SetSettings(new SettingsClause(values), Set.copyOf(defaults));
    }

    private Literal valueOf(String name) {
        if (name.startsWith(QuerySettings.PARAMETER_PREFIX) && tokens.peek().isName()) {
            SourcePosition place = tokens.place();
            return LiteralParser.accept(tokens).orElseGet(() -> LiteralParser.string(tokens.dottedName(), place));
        }
        boolean isList =
                (name.startsWith(QuerySettings.PARAMETER_PREFIX) || name.equals(QuerySettings.TABLE_FILTERS.name()))
                        && Stream.of("[", "(", "{").anyMatch(tokens::at);
        return isList ? new Literal(tokens.bracketed(), tokens.place()) : settingValue();
    }

    private Literal settingValue() {
        return tokens.at("{")
                ? QueryParameters.literal(tokens)
                : LiteralParser.accept(tokens)
                        .orElseThrow(() -> tokens.expected("a number or a string in single quotes"));
    }

    private @Nullable Expression clause(String keyword) {
        return tokens.accept(keyword) ? expressions.aliased() : null;
    }
}
