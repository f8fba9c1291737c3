package dev.penstock.internal.sql.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.FromSource.ArrayJoinSource;
import dev.penstock.internal.sql.syntax.FromSource.FunctionSource;
import dev.penstock.internal.sql.syntax.FromSource.JoinSource;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.FromSource.QuerySource;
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
import dev.penstock.internal.sql.syntax.SampleClause;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SyntaxRewriter;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a query as canonical SQL. */
public final class QueryPrinter {
    private static final String QUOTED = "('[^'\\\\]*+(?:\\\\.[^'\\\\]*+)*+')";
    private static final Pattern MAP_ENTRY = Pattern.compile(QUOTED + "\\s*:\\s*" + QUOTED);

    private final PrintStyle layout;

    QueryPrinter(PrintStyle layout) {
        this.layout = layout;
    }

    /** Tables that name no database are written with the given one, so that the text means the same anywhere. */
    public static String print(Query query, PrintStyle layout, String database) {
        return print(SyntaxRewriter.qualifying(database).query(query), layout);
    }

    public static String print(Query query, PrintStyle layout) {
        return new QueryPrinter(layout).print(query);
    }

    /** The query of a projection, whose ORDER BY has no directions. */
    public static String printProjection(Select query, PrintStyle layout) {
        QueryPrinter printer = new QueryPrinter(layout);
        List<String> clauses = new ArrayList<>(List.of(printer.print(Select.over(
                null,
                query.namedExpressions(),
                query.items(),
                query.where(),
                query.groupBy().keys(),
                OrderBy.NONE))));
        printer.expressionList(
                clauses,
                "ORDER BY",
                query.orderBy().keys().stream().map(Query.Ordering::expression).toList());
        return String.join(layout.gap(), clauses);
    }

    String print(Query query) {
        if (query instanceof SetOperation operation) {
            String quantifier =
                    operation.distinct() ? " DISTINCT" : operation.operator() == SetOperator.UNION ? " ALL" : "";
            return operation.branches().stream()
                    .map(this::branch)
                    .collect(joining(layout.gap() + operation.operator() + quantifier + layout.gap()));
        }
        return select((Select) query);
    }

    private String branch(Query query) {
        return query instanceof SetOperation ? layout.parenthesize(inner().print(query)) : print(query);
    }

    private String select(Select select) {
        List<String> clauses = new ArrayList<>();
        List<Function<QueryPrinter, String>> with = new ArrayList<>();
        select.namedExpressions()
                .forEach(expression -> with.add(printer -> printer.expressions().print(expression)));
        for (NamedQuery named : select.namedQueries()) {
            with.add(printer -> SqlQuoting.name(named.name()) + columns(named.columns()) + " AS" + printer.layout.gap()
                    + printer.layout.parenthesize(printer.inner().print(named.query())));
        }
        boolean isRecursive = select.namedQueries().stream().anyMatch(NamedQuery::isRecursive);
        indentedList(
                clauses, isRecursive ? "WITH RECURSIVE" : "WITH", with, (printer, element) -> element.apply(printer));
        expressionList(clauses, select.distinct() ? "SELECT DISTINCT" : "SELECT", select.items());
        if (select.from() != null) {
            clauses.add("FROM" + source(select.from()));
        }
        clause(clauses, "PREWHERE", select.prewhere());
        clause(clauses, "WHERE", select.where());
        groupBy(clauses, select.groupBy());
        clause(clauses, "HAVING", select.having());
        list(
                clauses,
                "WINDOW",
                List.copyOf(select.windows().entrySet()),
                (printer, window) -> SqlQuoting.name(window.getKey()) + " AS "
                        + printer.windows().definition(window.getValue()));
        clause(clauses, "QUALIFY", select.qualify());
        orderBy(clauses, select.orderBy());
        limit(clauses, select.limitBy());
        limit(clauses, select.limit());
        if (!select.settings().isEmpty()) {
            clauses.add(settings(layout.hidesSecrets() ? SecretMasking.hide(select.settings()) : select.settings()));
        }
        return String.join(layout.gap(), clauses);
    }

    private void groupBy(List<String> clauses, GroupBy groupBy) {
        if (groupBy.subtotals() == Subtotals.GROUPING_SETS) {
            String sets = groupBy.sets().stream()
                    .map(set ->
                            layout.inner().inner().gap() + "(" + expressions().list(set) + ")")
                    .collect(joining(","));
            clauses.add("GROUP BY" + layout.inner().gap() + "GROUPING SETS ("
                    + (layout.multiline() ? sets : sets.strip()) + ")");
        } else if (!groupBy.keys().isEmpty()) {
            list(
                    clauses,
                    "GROUP BY",
                    groupBy.keys(),
                    (printer, key) -> printer.windows().key(key));
            if (groupBy.subtotals() != Subtotals.NONE) {
                continueClause(clauses, layout.inner().gap() + "WITH " + groupBy.subtotals());
            }
        }
        if (groupBy.withTotals()) {
            continueClause(clauses, layout.inner().gap() + "WITH TOTALS");
        }
    }

    private void orderBy(List<String> clauses, OrderBy orderBy) {
        list(
                clauses,
                "ORDER BY",
                orderBy.keys(),
                (printer, key) -> printer.windows().ordering(key));
        List<Aliased> interpolations = orderBy.interpolations();
        if (interpolations != null) {
            String columns = interpolations.stream()
                    .map(each -> SqlQuoting.name(each.alias()) + " AS "
                            + expressions().unaliased(each.expression()))
                    .collect(joining(", "));
            clauses.add("INTERPOLATE" + (columns.isEmpty() ? "" : " ( " + columns + " )"));
        }
    }

    private void limit(List<String> clauses, LimitClause limit) {
        if (limit.count() == null) {
            clause(clauses, "OFFSET", limit.offset());
            return;
        }
        String head = "LIMIT "
                + expressions()
                        .list(Stream.concat(Stream.ofNullable(limit.offset()), Stream.of(limit.count()))
                                .toList());
        if (limit.by().isEmpty()) {
            clauses.add(head + (limit.withTies() ? " WITH TIES" : ""));
        } else {
            expressionList(clauses, head + " BY", limit.by());
        }
    }

    private static void continueClause(List<String> clauses, String more) {
        clauses.add(clauses.remove(clauses.size() - 1) + more);
    }

    private String join(JoinSource join) {
        String text = (join.isNatural() ? "NATURAL " : "") + (join.strictness() == null ? "" : join.strictness() + " ")
                + join.kind() + " JOIN" + source(join.right());
        if (join.on() != null) {
            return text + " ON " + expressions().unaliased(join.on());
        }
        return join.using().isEmpty() ? text : text + " USING (" + expressions().list(join.using()) + ")";
    }

    private String source(FromSource source) {
        if (source instanceof JoinSource join) {
            return source(join.left()) + layout.gap() + join(join);
        }
        if (source instanceof ArrayJoinSource join) {
            List<String> clauses = new ArrayList<>(List.of(source(join.left())));
            expressionList(clauses, join.keepsEmpty() ? "LEFT ARRAY JOIN" : "ARRAY JOIN", join.arrays());
            return String.join(layout.gap(), clauses);
        }
        String alias = source.alias() == null ? "" : " AS " + SqlQuoting.name(source.alias());
        if (source instanceof NamedSource named) {
            return " " + named.name() + alias + modifiers(named.isFinal(), named.sample());
        }
        if (source instanceof QuerySource nested) {
            return layout.gap()
                    + layout.parenthesize(inner().print(nested.query()))
                    + alias
                    + columns(nested.columns());
        }
        FunctionSource called = (FunctionSource) source;
        String call = expressions().print(called.function());
        boolean hides = layout.hidesSecrets()
                && (RemoteFileArguments.belongTo(called.function().name()) || SecretMasking.areIn(called.function()));
        return " " + (hides ? SecretMasking.hideIn(call) : call) + alias + modifiers(called.isFinal(), called.sample());
    }

    private String modifiers(boolean isFinal, @Nullable SampleClause sample) {
        return (isFinal ? layout.gap() + "FINAL" : "") + (sample == null ? "" : layout.gap() + sample);
    }

    private static String columns(List<String> names) {
        return names.isEmpty() ? "" : names.stream().map(SqlQuoting::name).collect(joining(", ", "(", ")"));
    }

    static String settings(SettingsClause settings) {
        return "SETTINGS " + assignments(settings);
    }

    static String assignments(SettingsClause settings) {
        return settings.values().entrySet().stream()
                .map(setting -> SqlQuoting.name(setting.getKey()) + " = " + value(setting.getKey(), setting.getValue()))
                .collect(joining(", "));
    }

    /** A map of strings is kept as its text, and is written without quotes around it if it reads back the same. */
    private static String value(String setting, Expression.Literal literal) {
        if (literal.value() instanceof InlineDisk disk) {
            return disk.parameters().entrySet().stream()
                    .map(each -> SqlQuoting.name(each.getKey()) + " = " + ExpressionPrinter.oneLine(each.getValue()))
                    .collect(joining(", ", InlineDisk.SETTING + "(", ")"));
        }
        String text = String.valueOf(literal.value());
        return setting.equals(QuerySettings.TABLE_FILTERS.name())
                        && MAP_ENTRY.matcher(text).replaceAll("").matches("\\{[\\s,]*}")
                ? MAP_ENTRY
                        .matcher(text)
                        .results()
                        .map(entry -> entry.group(1) + ":" + entry.group(2))
                        .collect(joining(", ", "{", "}"))
                : LiteralPrinter.print(literal);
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
        } else {
            indentedList(clauses, keyword, elements, printer);
        }
    }

    private <T> void indentedList(
            List<String> clauses, String keyword, List<T> elements, BiFunction<QueryPrinter, T, String> printer) {
        if (!elements.isEmpty()) {
            clauses.add(elements.stream()
                    .map(element -> layout.inner().gap() + printer.apply(inner(), element))
                    .collect(joining(",", keyword, "")));
        }
    }

    private QueryPrinter inner() {
        return new QueryPrinter(layout.inner());
    }

    private WindowPrinter windows() {
        return new WindowPrinter(expressions()::unaliased);
    }

    private ExpressionPrinter expressions() {
        return new ExpressionPrinter(layout);
    }
}
