package dev.penstock.internal.define;

import static dev.penstock.internal.error.ErrorCode.INFINITE_LOOP;
import static dev.penstock.internal.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.print.Layout;
import dev.penstock.internal.print.QueryPrinter;
import dev.penstock.internal.read.QueryContext;
import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.Definition.ViewDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Statement.SelectStatement;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.write.Pipeline;
import dev.penstock.internal.write.Views;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/** Makes a materialized view from its CREATE, with an inner table if it names no target. */
final class ViewBuilder {
    private final QueryContext context;

    ViewBuilder(QueryContext context) {
        this.context = context;
    }

    List<Table> build(TableName name, ViewDefinition given) {
        String database = context.currentDatabase();
        Table source = source(given.query());
        Supplier<Input> noRows = () -> Views.noRows(source, column -> {});
        Plan selected = Analyzer.query(given.query(), context.substituting(source.name(), noRows));
        List<ColumnDeclaration> columns = given.columns().isEmpty()
                ? selected.fields().stream().map(ColumnDeclaration::of).toList()
                : ColumnTypes.resolve(given.columns(), context);
        Query qualified = ((SelectStatement)
                        Parser.statement(QueryPrinter.print(given.query(), Layout.ONE_LINE, database))
                                .statement())
                .query();
        TableName targetName = given.target() == null
                ? null
                : Database.requireWritable(given.target().in(database));
        Table view = new Table(
                UUID.randomUUID(),
                name,
                new ViewDefinition(columns, targetName, given.engine(), qualified, given.comment()),
                false,
                false,
                context.now());

        List<Table> created = new ArrayList<>();
        if (given.engine() != null) {
            Table inner = new TableBuilder(context)
                    .build(view.target().orElseThrow(), new TableDefinition(columns, given.engine(), ""));
            EngineClause engine = ((TableDefinition) inner.definition()).engine();
            view = view.withDefinition(new ViewDefinition(columns, null, engine, qualified, given.comment()));
            created.add(inner);
        }
        created.add(view.asRestored());

        Snapshot after = context.snapshot();
        for (Table table : created) {
            after = after.with(Key.of(table), table);
        }
        Table target = Pipeline.target(view, after.catalog());
        requireNoLoop(source.name(), target.name(), after.catalog(), new HashSet<>());
        Views.plan(view, target, noRows, context);
        return created;
    }

    private Table source(Query query) {
        TableName name = query.firstTable()
                .map(table -> table.in(context.currentDatabase()))
                .filter(table -> !Database.SYSTEM.equals(table.database()))
                .orElseThrow(() -> new PenstockException(
                        QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                        "A materialized view must select from a table that receives rows"));
        return context.catalog().table(name);
    }

    private static void requireNoLoop(TableName source, TableName table, Catalog catalog, Set<TableName> visited) {
        if (table.equals(source)) {
            throw new PenstockException(
                    INFINITE_LOOP, "With this view, the rows of " + source + " would flow back into it");
        }
        if (visited.add(table)) {
            catalog.views(table)
                    .forEach(view -> requireNoLoop(source, view.target().orElseThrow(), catalog, visited));
        }
    }
}
