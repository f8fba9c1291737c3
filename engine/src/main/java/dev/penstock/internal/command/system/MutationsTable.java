package dev.penstock.internal.command.system;

import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.SystemTable;
import java.time.InstantSource;

/** The mutations that are running. Migration scripts wait until it has none that is not done. */
public final class MutationsTable {
    public static final TableName NAME = new TableName(Database.SYSTEM, "mutations");

    private record Row(RunningStatement statement, QueryJob.Target target, Snapshot snapshot) {
        /** One commit swaps all the parts, so none is done before the others. */
        int partsToDo() {
            Catalog catalog = snapshot.catalog();
            return catalog.find(new TableName(target.database(), target.table()))
                    .map(table -> snapshot.parts(catalog.storage(table)).size())
                    .orElse(0);
        }
    }

    private MutationsTable() {}

    static SystemTable of(RunningQueries jobs, InstantSource clock) {
        return new SystemTable.Builder<Row>()
                .text("database", row -> row.target().database())
                .text("table", row -> row.target().table())
                .text("mutation_id", row -> row.statement().job().caller().queryId())
                .text("command", row -> row.statement().job().text())
                .text("latest_fail_reason", row -> "")
                .column(
                        "create_time",
                        "DateTime",
                        row -> clock.instant().minus(row.statement().elapsed()))
                .column("parts_to_do", "Int64", Row::partsToDo)
                .column("is_done", "UInt8", row -> false)
                .column("is_killed", "UInt8", row -> row.statement().isCancelled())
                .build(
                        NAME.table(),
                        snapshot -> RunningStatement.all(jobs, snapshot, clock.instant()).stream()
                                .flatMap(statement -> statement.job().target().stream()
                                        .map(target -> new Row(statement, target, snapshot))));
    }
}
