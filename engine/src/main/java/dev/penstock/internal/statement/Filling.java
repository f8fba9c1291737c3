package dev.penstock.internal.statement;

import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.define.Creation;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.node.Storage;
import dev.penstock.internal.syntax.Source.QuerySource;
import dev.penstock.internal.syntax.Statement.Create;
import dev.penstock.internal.write.Pipeline;
import java.util.List;

/** A CREATE that starts with rows. They are written first, and one commit adds the table together with them. */
final class Filling {
    private Filling() {}

    static void create(Create create, QueryContext context) {
        Creation creation = new Creation(create, context);
        if (creation.tables().isEmpty()) {
            return;
        }
        Table table = creation.tables().get(0);
        if (!context.storages().has(table, Storage.Feature.INITIAL_ROWS)) {
            throw PenstockException.unsupported("Filling a " + table.engineName() + " table at its creation");
        }
        if (create.origin() instanceof QuerySource source) {
            try (Insertion insertion = new Insertion(new Pipeline(table, List.of()), table, List.of(), context)) {
                insertion.addQuery(source.query());
                insertion.commitWith(transaction -> add(creation, transaction));
            }
        } else {
            new Population(creation, context).run();
        }
    }

    static void add(Creation creation, Transaction transaction) {
        if (!creation.addTo(transaction)) {
            throw Committer.changedMeanwhile();
        }
    }
}
