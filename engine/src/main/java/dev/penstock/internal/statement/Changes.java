package dev.penstock.internal.statement;

import dev.penstock.internal.alter.Alterations;
import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.define.Definitions;
import dev.penstock.internal.merge.Merger;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.replica.Copies;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.Statement.Action;
import dev.penstock.internal.syntax.Statement.Alter;
import dev.penstock.internal.syntax.Statement.ChangeDatabase;
import dev.penstock.internal.syntax.Statement.ChangeTable;
import dev.penstock.internal.syntax.Statement.Create;
import dev.penstock.internal.syntax.Statement.Defining;
import dev.penstock.internal.syntax.Statement.Optimize;
import dev.penstock.internal.syntax.Statement.Truncate;
import java.util.stream.Stream;

/** Runs the statements that change definitions or stored rows, and take no data. */
public final class Changes {
    private final Merger merger;
    private final Copies copies;

    public Changes(Merger merger, Copies copies) {
        this.copies = copies;
        this.merger = merger;
    }

    static boolean covers(Statement statement) {
        return statement instanceof Defining
                || statement instanceof Alter
                || statement instanceof Truncate
                || statement instanceof Optimize;
    }

    public void run(Statement statement, QueryContext context) {
        if (statement instanceof Create create && create.filled()) {
            Filling.create(create, context);
        } else if (statement instanceof Defining definition) {
            if (context.transactions().errand().isEmpty()) {
                dropped(definition, context).forEach(table -> copies.handOver(table, context.snapshot()));
            }
            Definitions.execute(definition, context);
        } else if (statement instanceof Alter alter) {
            new Alterations(merger, context).alter(alter);
        } else if (statement instanceof Truncate truncate) {
            new Alterations(merger, context).truncate(truncate);
        } else {
            new Alterations(merger, context).optimize((Optimize) statement);
        }
    }

    private static Stream<Table> dropped(Defining statement, QueryContext context) {
        Catalog catalog = context.catalog();
        if (statement instanceof ChangeDatabase change && change.action() == Action.DROP) {
            return catalog.tablesEvenIfDetached().stream()
                    .filter(table -> !table.isBuiltIn()
                            && change.name().equals(table.name().database()));
        }
        return statement instanceof ChangeTable change && change.action() == Action.DROP
                ? catalog.find(change.name().in(context.currentDatabase())).map(catalog::storage).stream()
                : Stream.of();
    }
}
