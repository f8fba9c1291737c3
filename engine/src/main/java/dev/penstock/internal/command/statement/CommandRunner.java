package dev.penstock.internal.command.statement;

import dev.penstock.internal.command.backup.RestoredTableStartCheck;
import dev.penstock.internal.command.refresh.RefreshCommands;
import dev.penstock.internal.command.refresh.RefreshScheduler;
import dev.penstock.internal.command.replay.ReplayCommands;
import dev.penstock.internal.command.systemlog.SystemLogs;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.QueryContext;

/** Runs the statements that take no data and give no rows. Any of them may come through ON CLUSTER. */
public record CommandRunner(
        Merger merger, KafkaStreams streams, PartCopier copier, RefreshScheduler refreshes, SystemLogs logs) {
    public void run(Statement statement, QueryContext context) {
        if (statement instanceof Statement.SetStopped change && !change.stopped()) {
            context.find(change.table())
                    .filter(table -> table.dormant() && !table.isPopulating())
                    .map(table -> KafkaStorage.table(table, context))
                    .ifPresent(
                            table -> streams.withBroker(table, broker -> RestoredTableStartCheck.check(table, broker)));
        }
        RefreshCommands views = new RefreshCommands(refreshes, context);
        ReplayCommands replays = new ReplayCommands(streams, context);
        if (statement instanceof Statement.RebuildTable rebuild) {
            replays.rebuild(rebuild);
        } else if (statement instanceof Statement.Create create && replays.needsReplay(create)) {
            replays.populate(create);
            streams.follow();
        } else if (statement instanceof Statement.ControlView control) {
            views.run(control);
        } else if (statement instanceof Statement.SetStopped change && RefreshCommands.namesAllViews(change, context)) {
            views.setAllStopped(change.stopped());
        } else if (statement instanceof Statement.FlushLogs) {
            logs.flush();
        } else if (TableCommands.covers(statement)) {
            Catalog before = streams.catalog();
            new TableCommands(merger, copier).run(statement, context);
            streams.followChangeFrom(before);
        } else {
            new SystemCommands(merger, streams, copier).run(statement, context);
        }
    }
}
