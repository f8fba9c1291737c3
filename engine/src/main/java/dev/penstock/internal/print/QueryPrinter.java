package dev.penstock.internal.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.syntax.Expression;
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
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes a query as canonical SQL. */
public final class QueryPrinter {
    private final Layout layout;
    private final UnaryOperator<TableName> qualifier;

    QueryPrinter(Layout layout, UnaryOperator<TableName> qualifier) {
        this.layout = layout;
        this.qualifier = qualifier;
    }

    /** Tables that name no database are written with the given one, so that the text means the same anywhere. */
    public static String print(Query query, Layout layout, String database) {
        return new QueryPrinter(layout, name -> name.in(database)).print(query);
    }

    String print(Query query) {
        if (query instanceof Union union) {
            QueryPrinter branches = union.branches().get(0) instanceof Select first ? seeing(first) : this;
            String separator = layout.gap() + (union.distinct() ? "UNION DISTINCT" : "UNION ALL") + layout.gap();
            return branch(union.branches().get(0))
                    + separator
                    + union.branches().stream().skip(1).map(branches::branch).collect(joining(separator));
        }
        return seeing((Select) query).select((Select) query, this);
    }

    private String branch(Query query) {
        return query instanceof Union ? layout.parenthesize(inner().print(query)) : print(query);
    }

    private String select(Select select, QueryPrinter outer) {
        List<String> clauses = new ArrayList<>();
        List<Function<QueryPrinter, String>> with = new ArrayList<>();
        select.namedExpressions()
                .forEach(expression -> with.add(printer -> printer.expressions().print(expression)));
        QueryPrinter visible = outer;
        for (NamedQuery named : select.namedQueries()) {
            UnaryOperator<TableName> names = visible.qualifier;
            with.add(printer -> Quoting.name(named.name()) + " AS" + printer.layout.gap()
                    + printer.layout.parenthesize(
                            new QueryPrinter(printer.layout.inner(), names).print(named.query())));
            visible = visible.seeing(named);
        }
        list(clauses, "WITH", with, (printer, element) -> element.apply(printer));
        expressionList(clauses, select.distinct() ? "SELECT DISTINCT" : "SELECT", select.items());
        if (select.from() != null) {
            clauses.add("FROM" + source(select.from()));
        }
        clause(clauses, "WHERE", select.where());
        expressionList(clauses, "GROUP BY", select.groupBy());
        clause(clauses, "HAVING", select.having());
        list(clauses, "ORDER BY", select.orderBy(), QueryPrinter::ordering);
        if (select.limit() != null && select.offset() != null) {
            clauses.add("LIMIT " + expressions().list(List.of(select.offset(), select.limit())));
        } else {
            clause(clauses, "LIMIT", select.limit());
            clause(clauses, "OFFSET", select.offset());
        }
        if (!select.settings().isEmpty()) {
            clauses.add(settings(select.settings()));
        }
        return String.join(layout.gap(), clauses);
    }

    private String source(Source source) {
        String alias = source.alias() == null ? "" : " AS " + Quoting.name(source.alias());
        if (source instanceof NamedSource named) {
            return " " + qualifier.apply(named.name()) + alias + (named.isFinal() ? layout.gap() + "FINAL" : "");
        }
        if (source instanceof QuerySource nested) {
            return layout.gap() + layout.parenthesize(inner().print(nested.query())) + alias;
        }
        return " " + expressions().print(((FunctionSource) source).function()) + alias;
    }

    private String ordering(Ordering ordering) {
        return expressions().print(ordering.expression())
                + (ordering.descending() ? " DESC" : " ASC")
                + (ordering.nullsFirst() ? " NULLS FIRST" : "");
    }

    static String settings(SettingsClause settings) {
        return settings.values().entrySet().stream()
                .map(setting -> Quoting.name(setting.getKey()) + " = " + LiteralPrinter.print(setting.getValue()))
                .collect(joining(", ", "SETTINGS ", ""));
    }

    private void clause(List<String> clauses, String keyword, @Nullable Expression expression) {
        if (expression != null) {
            clauses.add(keyword + " " + expressions().print(expression));
        }
    }

    private void expressionList(List<String> clauses, String keyword, List<Expression> expressions) {
        list(
                clauses,
                keyword,
                expressions,
                (printer, expression) -> printer.expressions().print(expression));
    }

    /** A lone element stays on the keyword's line. */
    private <T> void list(
            List<String> clauses, String keyword, List<T> elements, BiFunction<QueryPrinter, T, String> printer) {
        if (elements.size() == 1) {
            clauses.add(keyword + " " + printer.apply(this, elements.get(0)));
        } else if (!elements.isEmpty()) {
            clauses.add(elements.stream()
                    .map(element -> layout.inner().gap() + printer.apply(inner(), element))
                    .collect(joining(",", keyword, "")));
        }
    }

    private QueryPrinter seeing(Select select) {
        QueryPrinter printer = this;
        for (NamedQuery named : select.namedQueries()) {
            printer = printer.seeing(named);
        }
        return printer;
    }

    /** The name of a query from WITH is in no database. */
    private QueryPrinter seeing(NamedQuery named) {
        TableName hidden = new TableName(null, named.name());
        return new QueryPrinter(layout, name -> name.equals(hidden) ? name : qualifier.apply(name));
    }

    private QueryPrinter inner() {
        return new QueryPrinter(layout.inner(), qualifier);
    }

    private ExpressionPrinter expressions() {
        return new ExpressionPrinter(layout, qualifier);
    }
}
