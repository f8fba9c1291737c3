package dev.penstock.internal.command.define;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INFINITE_LOOP;
import static dev.penstock.spi.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static dev.penstock.spi.ErrorCode.UNKNOWN_QUERY_PARAMETER;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Refresh;
import dev.penstock.internal.sql.syntax.SqlSecurity;
import dev.penstock.internal.sql.syntax.SyntaxRewriter;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.PlanDependencies;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.TableRights;
import dev.penstock.internal.table.write.MaterializedViews;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes views from their definitions. */
public record ViewBuilder(QueryContext context) {
    Table build(TableName name, PlainViewDefinition given) {
        Plan selected;
        try {
            selected = Analyzer.query(qualified(given.query()), context);
        } catch (PenstockException e) {
            if (e.errorCode() != UNKNOWN_QUERY_PARAMETER) {
                throw e;
            }
            refuseFileFunctions(given.query());
            // The types of its columns can depend on the values, so it has none until it is read.
            return view(
                            name,
                            new PlainViewDefinition(
                                    List.of(), qualified(given.query()), given.comment(), owned(given.security())))
                    .asRestored();
        }
        List<ColumnDeclaration> columns = columns(given.columns(), selected);
        Table view = view(
                name,
                new PlainViewDefinition(columns, qualified(given.query()), given.comment(), owned(given.security())));
        // Reading it finds a column that the query lacks, and a view that would read itself once it has replaced
        // another.
        TableInput rows = context.assuming(List.of(view))
                .as(context.access().plus(Grant.of(Privilege.SELECT, name.requireDatabase(), name.table())))
                .open(name, false);
        columns.forEach(column -> rows.variable(column.name()));
        return view.asRestored();
    }

    /** Analysis refuses them too, but stops at a view's first parameter. Their keys must not be stored. */
    private static void refuseFileFunctions(Query query) {
        UnaryOperator<Expression> check = expression -> {
            if (expression instanceof Expression.FunctionCall call
                    && FileFunctionCall.Kind.named(call.name()).isPresent()) {
                throw call.place()
                        .error(ErrorCode.QUERY_NOT_ALLOWED, "A view cannot call the table function " + call.name());
            }
            return expression;
        };
        new SyntaxRewriter(UnaryOperator.identity(), check, UnaryOperator.identity()).query(query);
    }

    /** The view comes last, after its inner table if it names no target. */
    List<Table> build(TableName name, ViewDefinition given) {
        List<ColumnDeclaration> columns = columns(given.columns(), selected(given, given.query()));
        Query query = qualified(given.query());
        TableName target = given.target() == null
                ? null
                : Database.requireWritable(given.target().in(context.currentDatabase()));
        Refresh refresh = given.refresh() == null ? null : given.refresh().in(context.currentDatabase());
        ViewDefinition definition = new ViewDefinition(
                columns,
                target,
                given.engine(),
                query,
                given.comment(),
                owned(given.security() == null ? usualSecurity() : given.security()),
                refresh);
        Table view = view(name, definition);
        List<Table> created = new ArrayList<>();
        if (given.engine() != null) {
            Table inner = new TableBuilder(context)
                    .build(view.target().orElseThrow(), new TableDefinition(columns, given.engine(), ""));
            view = view.withDefinition(definition.withEngine(inner.engine()));
            created.add(inner);
        }
        created.add(view.asRestored());
        check(view, context.assuming(created));
        return created;
    }

    private Table view(TableName name, Definition definition) {
        return new Table(UUID.randomUUID(), name, definition, context.now());
    }

    /** A materialized view with another query. One that has an inner table keeps its columns. */
    public Table withQuery(Table before, Query query) {
        ViewDefinition old = (ViewDefinition) before.definition();
        Plan selected = selected(old, query);
        Table view = before.withDefinition(
                old.withQuery(old.target() == null ? old.columns() : columns(List.of(), selected), qualified(query)));
        check(view, context.assuming(List.of(view)));
        return view.asRestored();
    }

    /** What a materialized view's query gives now. With an asterisk, that follows its source. */
    public List<Field> selected(Table view) {
        ViewDefinition definition = (ViewDefinition) view.definition();
        return selected(definition, definition.query()).fields();
    }

    /** A refreshable view with another schedule. */
    public Table withRefresh(Table before, Refresh refresh) {
        if (before.requireRefresh().appends() != refresh.appends()) {
            throw PenstockException.unsupported("Adding or removing APPEND");
        }
        ViewDefinition old = (ViewDefinition) before.definition();
        return before.withDefinition(old.withRefresh(refresh.in(context.currentDatabase())))
                .asRestored();
    }

    /** A materialized view with another definer, who must have the rights that it needs. */
    public Table withSecurity(Table before, SqlSecurity security) {
        ViewDefinition old = (ViewDefinition) before.definition();
        Table view = before.withDefinition(
                old.withSecurity(security.createdBy(context.caller().user().name())));
        check(view, context.assuming(List.of(view)));
        return view.asRestored();
    }

    /** A stored user is the definer of a materialized view that names none. Any other such view has the server's rights. */
    private @Nullable SqlSecurity usualSecurity() {
        return context.caller().user().isConfigured() ? null : new SqlSecurity(SqlSecurity.Rights.DEFINER, null);
    }

    private @Nullable SqlSecurity owned(@Nullable SqlSecurity given) {
        return given == null ? null : given.createdBy(context.caller().user().name());
    }

    /** Fails unless a materialized view can take rows from its source to its target. */
    public static void check(Table view, QueryContext context) {
        if (view.refresh().isPresent()) {
            MaterializedViews.planRefresh(view, context);
            return;
        }
        Table source = context.catalog().table(view.source().orElseThrow());
        Table target = ViewPipeline.target(view, context);
        requireNoLoop(view, context.catalog());
        MaterializedViews.plan(
                view,
                target,
                () -> MaterializedViews.noNewRows(source, context, column -> {}),
                context,
                new PlanDependencies());
    }

    public static void requireNoLoop(Table view, Catalog catalog) {
        view.source().ifPresent(source -> requireNoLoop(source, view.target().orElseThrow(), catalog, new HashSet<>()));
    }

    /** Two views that each replace all rows of one table would undo each other's work. */
    static void requireSoleReplacer(Table view, Catalog catalog, TableRights rights) {
        Predicate<Table> replaces =
                table -> table.refresh().filter(refresh -> !refresh.appends()).isPresent();
        if (!replaces.test(view)) {
            return;
        }
        for (Table other : catalog.tables()) {
            if (replaces.test(other)
                    && other.target().equals(view.target())
                    && !other.id().equals(view.id())) {
                throw new PenstockException(
                        BAD_ARGUMENTS,
                        "View %s already replaces the rows of %s. Drop it, or use APPEND"
                                .formatted(
                                        rights.shownName(other), view.target().orElseThrow()));
            }
        }
    }

    private Plan selected(ViewDefinition view, Query query) {
        return view.refresh() == null ? overNewRows(qualified(query)) : Analyzer.query(qualified(query), context);
    }

    private Plan overNewRows(Query query) {
        Table source = query.firstTable()
                .map(table -> table.in(context.currentDatabase()))
                .filter(table -> !Database.SYSTEM.equals(table.database()))
                .map(context.catalog()::table)
                .filter(table -> table.definition() instanceof TableDefinition)
                .orElseThrow(
                        () -> new PenstockException(
                                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                                "A materialized view must select from a table that receives rows, not from a view or a dictionary"));
        return Analyzer.query(
                query,
                context.substituting(source.name(), () -> MaterializedViews.noNewRows(source, context, column -> {})));
    }

    private List<ColumnDeclaration> columns(List<ColumnDeclaration> declared, Plan selected) {
        if (!declared.isEmpty()) {
            return ColumnTypeResolver.resolve(declared, context);
        }
        return selected.fields().stream().distinct().map(ColumnDeclaration::of).toList();
    }

    private Query qualified(Query query) {
        return SyntaxRewriter.qualifying(context.currentDatabase()).query(query);
    }

    private static void requireNoLoop(TableName source, TableName table, Catalog catalog, Set<TableName> visited) {
        if (table.equals(source)) {
            throw new PenstockException(
                    INFINITE_LOOP, "The rows of " + source + " would flow back into it through materialized views");
        }
        if (visited.add(table)) {
            catalog.views(table)
                    .forEach(view -> requireNoLoop(source, view.target().orElseThrow(), catalog, visited));
        }
    }
}
