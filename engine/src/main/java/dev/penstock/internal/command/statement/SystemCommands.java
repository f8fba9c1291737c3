package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.command.cluster.DropReplicaCommand;
import dev.penstock.internal.ingest.outbox.ResolveOutboxCommand;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.stream.SyncKafkaCommand;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.DropReplica;
import dev.penstock.internal.sql.syntax.Statement.ReloadDictionaries;
import dev.penstock.internal.sql.syntax.Statement.SwitchMerges;
import dev.penstock.internal.sql.syntax.Statement.SyncKafka;
import dev.penstock.internal.sql.syntax.Statement.SyncReplica;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.QueryContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Runs the statements that begin with SYSTEM, except those that change a definition. */
record SystemCommands(Merger merger, KafkaStreams streams, PartCopier copier) {
    void run(Statement statement, QueryContext context) {
        if (statement instanceof SyncKafka sync) {
            new SyncKafkaCommand(context, streams, sync.table().in(context.currentDatabase())).await(timeout(context));
        } else if (statement instanceof Statement.SeekKafka seek) {
            streams.movePositions(storage(seek.table(), context), context, command -> command.seek(seek));
        } else if (statement instanceof Statement.ResolveOutbox resolve) {
            ResolveOutboxCommand.run(resolve, context.transactions());
        } else if (statement instanceof SyncReplica sync) {
            syncReplica(storage(sync.table(), context), context);
        } else if (statement instanceof DropReplica drop) {
            new DropReplicaCommand(drop, context).run();
        } else if (statement instanceof SwitchMerges change) {
            List<Table> tables =
                    change.table() == null ? context.catalog().tables() : List.of(storage(change.table(), context));
            tables.forEach(table -> merger.setStopped(table, change.work(), change.stopped()));
        } else if (statement instanceof Statement.DropSchemaCache) {
            context.schemas().dropCache();
        } else if (statement instanceof Statement.DropFilesystemCache) {
            context.parts().dropCache();
        } else if (statement instanceof ReloadDictionaries reload) {
            if (reload.name() == null) {
                context.tables().dictionaries().reloadAll(context);
            } else {
                context.tables().dictionaries().reload(reload.name().in(context.currentDatabase()), context);
            }
        }
    }

    /** The snapshot already has all that was committed before the statement. A part that has been replaced since is not needed. */
    private void syncReplica(Table table, QueryContext context) {
        if (!table.isReplicated()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, table.name() + " is not replicated: its engine is " + table.engineName());
        }
        Instant deadline = context.now().plus(timeout(context));
        while (true) {
            List<Part> parts =
                    context.transactions().latest().partsEvenIfDetached(table).toList();
            try {
                parts.stream()
                        .filter(context.parts()::isLocal)
                        .forEach(part -> context.parts().open(part).close());
                copier.underReplication().recordOwnCopies();
                return;
            } catch (PenstockException e) {
                context.transactions().settle();
                boolean lost = context.transactions()
                        .latest()
                        .partsEvenIfDetached(table)
                        .anyMatch(part -> context.parts().isLost(part.file()));
                if (lost || context.clock().instant().isAfter(deadline)) {
                    throw e;
                }
                context.job().pause(Duration.ofMillis(100));
            }
        }
    }

    private static Table storage(TableName name, QueryContext context) {
        return context.catalog().storage(context.table(name));
    }

    private static Duration timeout(QueryContext context) {
        return Duration.ofSeconds(context.settings().get(QuerySettings.RECEIVE_TIMEOUT));
    }
}
