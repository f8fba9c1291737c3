package dev.penstock.internal.command.refresh;

import static dev.penstock.spi.ErrorCode.REFRESH_FAILED;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.OutboxBacklog;
import java.time.Duration;
import java.util.List;

/** Runs the SYSTEM statements for refreshable views. */
public record RefreshCommands(RefreshScheduler scheduler, QueryContext context) {
    private static final Duration PAUSE = Duration.ofMillis(10);

    /** Whether it is SYSTEM STOP VIEWS or START VIEWS. Where a Kafka table has that name, the statement means the table. */
    public static boolean namesAllViews(Statement.SetStopped change, QueryContext context) {
        return change.table().database() == null
                && change.table().table().equalsIgnoreCase("VIEWS")
                && context.find(change.table())
                        .filter(table -> context.storages().has(table, Storage.Feature.STREAMING))
                        .isEmpty();
    }

    public void setAllStopped(boolean stopped) {
        setStopped(
                context.catalog().tables().stream()
                        .filter(table -> table.refresh().isPresent())
                        .toList(),
                stopped);
    }

    public void run(Statement.ControlView control) {
        Table view = context.table(control.view());
        view.requireRefresh();
        switch (control.verb()) {
            case REFRESH -> scheduler.request(view.id());
            case WAIT -> await(view);
            case CANCEL -> scheduler.cancel(view.id());
            case START -> setStopped(List.of(view), false);
            case STOP -> setStopped(List.of(view), true);
        }
    }

    /** The commit moves the version of each view that changes, so no refresh that runs can land after it. */
    private void setStopped(List<Table> views, boolean stopped) {
        context.transactions()
                .commitOrFail(transaction -> views.forEach(view -> transaction
                        .snapshot()
                        .table(view.id())
                        .filter(latest -> latest.stopped() != stopped)
                        .ifPresent(latest -> transaction.put(latest.withStopped(stopped)))));
        if (stopped) {
            views.forEach(view -> scheduler.cancel(view.id()));
        }
    }

    /** Waits for the refresh that runs, is due or was asked for, and fails if the last refresh has failed. */
    private void await(Table table) {
        RefreshState first = new RefreshableView(table, context).schedule().state();
        while (true) {
            // These are read before the snapshot, which then has the commit of a refresh that has ended.
            boolean isRequested = scheduler.isRequested(table.id());
            boolean isRunning = scheduler.job(table.id()).isPresent();
            QueryContext latest =
                    context.environment().context(context.transactions().latest());
            RefreshableView view = new RefreshableView(latest.catalog().table(table.name()), latest);
            RefreshState state = view.schedule().state();
            if (!isRequested && (!state.equals(first) || (!isRunning && view.status() != RefreshableView.Status.DUE))) {
                RefreshState.Attempt last = state.last();
                if (last != null && !last.error().isEmpty()) {
                    throw new PenstockException(
                            REFRESH_FAILED, "The refresh of " + table.name() + " failed: " + last.error());
                }
                OutboxBacklog.awaitSent(
                        view.pipeline().tables().toList(), latest.snapshot(), context, "The refresh has ended");
                return;
            }
            context.job().pause(PAUSE);
        }
    }
}
