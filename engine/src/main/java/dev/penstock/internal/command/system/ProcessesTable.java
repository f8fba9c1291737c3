package dev.penstock.internal.command.system;

import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.SystemTable;
import java.time.InstantSource;

/** The statements that are running. */
public final class ProcessesTable {
    public static final TableName NAME = new TableName(Database.SYSTEM, "processes");

    private ProcessesTable() {}

    static SystemTable of(RunningQueries jobs, InstantSource clock) {
        return new SystemTable.Builder<RunningStatement>()
                .text("user", row -> row.job().caller().user().name())
                .text("query_id", row -> row.job().caller().queryId())
                .column("elapsed", "Float64", row -> row.elapsed().toNanos() / 1e9)
                .column("is_cancelled", "UInt8", RunningStatement::isCancelled)
                .column("is_queued", "UInt8", row -> row.job().isQueued())
                .column("read_rows", "UInt64", row -> row.job().read().rows())
                .column("read_bytes", "UInt64", row -> row.job().read().bytes())
                .column("total_rows_approx", "UInt64", row -> row.job().toRead().rows())
                .column("written_rows", "UInt64", row -> row.job().written().rows())
                .column("written_bytes", "UInt64", row -> row.job().written().bytes())
                .text("query", row -> row.job().text())
                .text("current_database", row -> row.job().database())
                .build(NAME.table(), snapshot -> RunningStatement.all(jobs, snapshot, clock.instant()).stream());
    }
}
