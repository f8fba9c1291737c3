package dev.penstock.internal.statement;

import dev.penstock.internal.backup.RestoredStart;
import dev.penstock.internal.catalog.Catalog;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.merge.Merger;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.replica.Copies;
import dev.penstock.internal.stream.Streams;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.topic.KafkaStorage;

/** Runs the statements that take no data and give no rows. Any of them may come through ON CLUSTER. */
public final class Commands {
    private final Copies copies;
    private final Merger merger;
    private final Streams streams;

    public Commands(Merger merger, Streams streams, Copies copies) {
        this.copies = copies;
        this.merger = merger;
        this.streams = streams;
    }

    public void run(Statement statement, QueryContext context) {
        if (statement instanceof Statement.SetStopped change && !change.stopped()) {
            context.catalog()
                    .find(change.table().in(context.currentDatabase()))
                    .filter(Table::dormant)
                    .map(table -> KafkaStorage.table(table, context))
                    .ifPresent(table -> streams.withBroker(table, broker -> RestoredStart.check(table, broker)));
        }
        if (Changes.covers(statement)) {
            Catalog before = streams.catalog();
            new Changes(merger, copies).run(statement, context);
            streams.followChangeFrom(before);
        } else {
            new SystemCommands(merger, streams, copies).run(statement, context);
        }
    }
}
