package dev.penstock.internal.statement;

import static dev.penstock.internal.error.ErrorCode.QUERY_NOT_ALLOWED;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Reservations;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.define.Creation;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.node.Node;
import dev.penstock.internal.node.PartsInput;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.syntax.Source.QuerySource;
import dev.penstock.internal.syntax.Statement.Create;
import dev.penstock.internal.table.TableEngine;
import dev.penstock.internal.write.Pipeline;
import dev.penstock.internal.write.Views;
import java.util.List;
import java.util.Set;

/** A CREATE that starts with rows. They are written first, and one commit adds the table together with them. */
final class Filling {
    private Filling() {}

    static void create(Create create, QueryContext context) {
        Creation creation = new Creation(create, context);
        if (creation.tables().isEmpty()) {
            return;
        }
        Table table = creation.tables().get(0);
        if (TableEngine.KAFKA.isEngineOf(table) || TableEngine.DISTRIBUTED.isEngineOf(table)) {
            throw PenstockException.unsupported("Filling a " + table.engineName() + " table at its creation");
        }
        if (create.origin() instanceof QuerySource source) {
            try (Insertion insertion = new Insertion(new Pipeline(table, List.of()), table, List.of(), context)) {
                insertion.addQuery(source.query());
                insertion.commitWith(transaction -> add(creation, transaction));
            }
        } else {
            populate(creation, table, creation.tables().get(1), context);
        }
    }

    /** The view takes the parts that land meanwhile too, so it misses nothing that a stream brings. */
    private static void populate(Creation creation, Table inner, Table view, QueryContext context) {
        Node node = context.node();
        Table source = context.catalog().table(view.source().orElseThrow());
        if (TableEngine.KAFKA.isEngineOf(source)) {
            throw new PenstockException(
                    QUERY_NOT_ALLOWED, "A Kafka table stores no rows for POPULATE. Leave that word out");
        }
        try (Reservations.Hold hold = node.hold(Set.of(source.id()));
                Insertion insertion = new Insertion(new Pipeline(inner, List.of()), inner, List.of(), context)) {
            hold.catchUp(() -> node.latest().parts(source), parts -> {
                requireUnchanged(source, context.snapshot(), node.latest());
                insertion.addRows(Views.plan(view, inner, () -> new PartsInput(source, parts, context), context));
            });
            insertion.commitWith(transaction -> {
                requireUnchanged(source, context.snapshot(), transaction.snapshot());
                add(creation, transaction);
            });
        }
    }

    private static void requireUnchanged(Table source, Snapshot before, Snapshot now) {
        if (before.version(Key.of(source)) != now.version(Key.of(source))) {
            throw Committer.changedMeanwhile();
        }
    }

    private static void add(Creation creation, Transaction transaction) {
        if (!creation.addTo(transaction)) {
            throw Committer.changedMeanwhile();
        }
    }
}
