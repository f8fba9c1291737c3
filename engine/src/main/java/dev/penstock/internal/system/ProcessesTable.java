package dev.penstock.internal.system;

import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.node.SystemTable;
import dev.penstock.internal.syntax.TableName;

/** The statements that are running. */
public final class ProcessesTable {
    public static final TableName NAME = new TableName(Database.SYSTEM, "processes");

    private ProcessesTable() {}

    public static SystemTable of(Jobs jobs) {
        return new SystemTable.Builder<Job>()
                .text("user", job -> job.caller().user().name())
                .text("query_id", job -> job.caller().queryId())
                .column("elapsed", "Float64", job -> job.elapsed().toNanos() / 1e9)
                .column("is_cancelled", "UInt8", Job::isCancelled)
                .column("read_rows", "UInt64", job -> job.read().rows())
                .column("read_bytes", "UInt64", job -> job.read().bytes())
                .column("total_rows_approx", "UInt64", job -> job.toRead().rows())
                .column("written_rows", "UInt64", job -> job.written().rows())
                .column("written_bytes", "UInt64", job -> job.written().bytes())
                .text("query", Job::text)
                .text("current_database", Job::database)
                .build(NAME.table(), snapshot -> jobs.all().stream());
    }
}
