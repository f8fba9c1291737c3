package dev.penstock.internal.command.system;

import dev.penstock.internal.command.refresh.RefreshScheduler;
import dev.penstock.internal.command.refresh.RefreshableView;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.meta.catalog.RefreshState.Attempt;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.RowsAndBytes;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** {@code system.view_refreshes}. The counts are those of the refresh that runs on this node, or else of the last. */
public final class ViewRefreshesTable {
    private record ViewRow(RefreshableView view, RefreshState state, Optional<QueryJob> job) {
        Optional<Attempt> last() {
            return Optional.ofNullable(state.last());
        }

        Optional<Attempt> success() {
            return Optional.ofNullable(state.lastSuccess());
        }

        RowsAndBytes amount(Function<QueryJob, RowsAndBytes> running, Function<Attempt, RowsAndBytes> ended) {
            return job.map(running).or(() -> last().map(ended)).orElse(RowsAndBytes.NONE);
        }

        double progress() {
            return job.map(running -> (double) running.read().rows()
                            / Math.max(1, running.toRead().rows()))
                    .orElse(last().isPresent() ? 1.0 : 0.0);
        }

        Instant next() {
            return state.scheduleMillis() == 0 && state.retry() == 0
                    ? view.table().modified()
                    : view.due();
        }
    }

    private ViewRefreshesTable() {}

    public static SystemTable of(QueryEnvironment environment, RefreshScheduler scheduler) {
        return new SystemTable.Builder<ViewRow>()
                .text("database", row -> row.view().table().name().database())
                .text("view", row -> row.view().table().name().table())
                .column("uuid", "UUID", row -> row.view().table().id())
                .text(
                        "status",
                        row -> row.job().isPresent() && row.view().status() != RefreshableView.Status.DISABLED
                                ? "Running"
                                : row.view().status().word())
                .column(
                        "last_success_time",
                        "Nullable(DateTime)",
                        row -> row.success()
                                .map(attempt -> Instant.ofEpochMilli(attempt.startMillis()))
                                .orElse(null))
                .column(
                        "last_success_duration_ms",
                        "Nullable(UInt64)",
                        row -> row.success()
                                .map(attempt -> Math.max(0, attempt.endMillis() - attempt.startMillis()))
                                .orElse(null))
                .column(
                        "last_refresh_time",
                        "Nullable(DateTime)",
                        row -> row.last()
                                .map(attempt -> Instant.ofEpochMilli(attempt.endMillis()))
                                .orElse(null))
                .text(
                        "last_refresh_replica",
                        row -> row.last().map(Attempt::replica).orElse(""))
                .column(
                        "next_refresh_time",
                        "Nullable(DateTime)",
                        row -> row.next().getEpochSecond() >> 32 == 0 ? row.next() : null)
                .text("exception", row -> row.last().map(Attempt::error).orElse(""))
                .column("retry", "UInt64", row -> row.state().retry())
                .column("progress", "Nullable(Float64)", ViewRow::progress)
                .column(
                        "read_rows",
                        "Nullable(UInt64)",
                        row -> row.amount(QueryJob::read, Attempt::read).rows())
                .column(
                        "read_bytes",
                        "Nullable(UInt64)",
                        row -> row.amount(QueryJob::read, Attempt::read).bytes())
                .column(
                        "total_rows",
                        "Nullable(UInt64)",
                        row -> row.amount(QueryJob::toRead, Attempt::read).rows())
                .column(
                        "written_rows",
                        "Nullable(UInt64)",
                        row -> row.amount(QueryJob::written, Attempt::written).rows())
                .column(
                        "written_bytes",
                        "Nullable(UInt64)",
                        row -> row.amount(QueryJob::written, Attempt::written).bytes())
                .build(
                        "view_refreshes",
                        snapshot -> snapshot.catalog().tables().stream()
                                .filter(table -> table.refresh().isPresent())
                                .map(table -> new RefreshableView(table, environment.context(snapshot)))
                                .map(view -> new ViewRow(
                                        view,
                                        view.schedule().state(),
                                        scheduler.job(view.table().id()))));
    }
}
