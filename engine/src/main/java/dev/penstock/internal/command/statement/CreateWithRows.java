package dev.penstock.internal.command.statement;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.CreateCommand;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.FromSource.QuerySource;
import dev.penstock.internal.sql.syntax.Statement.Create;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.ViewPipeline;
import java.util.List;

/** A CREATE that starts with rows. They are written first, and one commit adds the table together with them. */
final class CreateWithRows {
    private CreateWithRows() {}

    static void create(Create create, QueryContext context) {
        CreateCommand creation = new CreateCommand(create, context);
        if (creation.tables().isEmpty()) {
            return;
        }
        Table table = creation.tables().get(0);
        if (!context.storages().has(table, Storage.Feature.INITIAL_ROWS)) {
            throw PenstockException.unsupported("Filling a " + table.engineName() + " table at its creation");
        }
        if (create.origin() instanceof QuerySource source) {
            try (InsertCommand insertion =
                    new InsertCommand(new ViewPipeline(table, List.of()), table, List.of(), context)) {
                insertion.addQuery(source.query());
                insertion.commitWith(transaction -> add(creation, transaction));
            }
        } else {
            new PopulateCommand(creation, context).run();
        }
    }

    static void add(CreateCommand creation, Transaction transaction) {
        if (!creation.addTo(transaction)) {
            throw Committer.changedMeanwhile();
        }
    }
}
