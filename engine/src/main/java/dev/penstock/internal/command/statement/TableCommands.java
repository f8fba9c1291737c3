package dev.penstock.internal.command.statement;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.alter.AlterCommands;
import dev.penstock.internal.command.define.CreateCommand;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Action;
import dev.penstock.internal.sql.syntax.Statement.Alter;
import dev.penstock.internal.sql.syntax.Statement.ChangeDatabase;
import dev.penstock.internal.sql.syntax.Statement.ChangeTable;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.sql.syntax.Statement.DdlStatement;
import dev.penstock.internal.sql.syntax.Statement.Optimize;
import dev.penstock.internal.sql.syntax.Statement.Truncate;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.ViewPipeline;
import java.util.List;
import java.util.stream.Stream;

/** Runs the statements that change definitions or stored rows, and take no data. */
public record TableCommands(Merger merger, PartCopier copier) {
    static boolean covers(Statement statement) {
        return statement instanceof DdlStatement
                || statement instanceof Alter
                || statement instanceof Truncate
                || statement instanceof Optimize;
    }

    public void run(Statement statement, QueryContext context) {
        if (statement instanceof Create create && create.populates()) {
            createWithRows(create, context);
        } else if (statement instanceof Statement.CascadeColumns cascade) {
            new AlterCommands(merger, context).cascade(cascade);
        } else if (statement instanceof DdlStatement definition) {
            if (context.transactions().ddlTask().isEmpty()) {
                dropped(definition, context).forEach(table -> copier.handOver(table, context.snapshot()));
            }
            DdlCommands.execute(definition, context);
        } else if (statement instanceof Alter alter) {
            new AlterCommands(merger, context).alter(alter);
        } else if (statement instanceof Truncate truncate) {
            new AlterCommands(merger, context).truncate(truncate);
        } else {
            new AlterCommands(merger, context).optimize((Optimize) statement);
        }
    }

    /** The rows are written first, and one commit adds the table together with them. */
    private static void createWithRows(Create create, QueryContext context) {
        CreateCommand creation = new CreateCommand(create, context);
        if (creation.tables().isEmpty()) {
            return;
        }
        Table table = creation.tables().get(0);
        if (!context.storages().has(table, Storage.Feature.INITIAL_ROWS)) {
            throw PenstockException.unsupported("Filling a " + table.engineName() + " table at its creation");
        }
        if (create.origin() instanceof FromSource.QuerySource source) {
            try (InsertCommand insertion =
                    new InsertCommand(new ViewPipeline(table, List.of()), table, List.of(), context)) {
                insertion.rows().addQuery(source.query());
                insertion.commitWith(creation::addOrFail);
            }
        } else {
            new PopulateCommand(creation, context).run();
        }
    }

    private static Stream<Table> dropped(DdlStatement statement, QueryContext context) {
        Catalog catalog = context.catalog();
        if (statement instanceof ChangeDatabase change && change.action() == Action.DROP) {
            return catalog.tablesEvenIfDetached(change.name()).stream().filter(table -> !table.isBuiltIn());
        }
        return statement instanceof ChangeTable change && change.action() == Action.DROP
                ? change.names().stream()
                        .flatMap(name -> context.find(name).stream())
                        .map(catalog::storage)
                : Stream.of();
    }
}
