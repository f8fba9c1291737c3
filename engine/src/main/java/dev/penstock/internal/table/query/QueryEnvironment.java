package dev.penstock.internal.table.query;

import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.exec.job.IngestBacklog;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.parts.replica.PartStore;
import java.time.InstantSource;
import java.util.Map;

/** What reading and writing tables needs, whatever the snapshot and the settings. It makes each {@link QueryContext}. */
public record QueryEnvironment(
        PlanExecutor executor,
        Transactions transactions,
        PartStore parts,
        Tables tables,
        SchemaSources schemas,
        InstantSource clock,
        Workers workers,
        IngestBacklog backlog) {
    /** For work that counts towards a job and ends with it. */
    public QueryEnvironment serving(QueryJob job) {
        return new QueryEnvironment(
                executor.forJob(job), transactions.serving(job), parts, tables, schemas, clock, workers, backlog);
    }

    /** For writing new rows. When consumers already fill the cores, handing work over would only make its owner wait. */
    public Workers writingWorkers() {
        return backlog.consumerCount() >= workers.parallelism() ? Workers.NONE : workers;
    }

    /** For work that leaves the cores to consumers that are behind. */
    public Workers spareWorkers() {
        return backlog.exists() ? Workers.NONE : workers;
    }

    /** For work that runs on as many threads as there are cores, and would only lose by handing pages over. */
    public QueryEnvironment withoutWorkers() {
        return new QueryEnvironment(executor, transactions, parts, tables, schemas, clock, Workers.NONE, backlog);
    }

    public QueryEnvironment using(PlanExecutor other) {
        return new QueryEnvironment(other, transactions, parts, tables, schemas, clock, workers, backlog);
    }

    public QueryEnvironment on(DdlTaskContext task) {
        return new QueryEnvironment(executor, transactions.on(task), parts, tables, schemas, clock, workers, backlog);
    }

    /** For work that no session asked for. */
    public QueryContext context(Snapshot snapshot) {
        return context(snapshot, Database.DEFAULT, QuerySettings.defaults());
    }

    /** It has the server's rights. A user's statement narrows them with {@link QueryContext#as}. */
    public QueryContext context(Snapshot snapshot, String database, Settings settings) {
        return new QueryContext(
                this,
                transactions.seen(snapshot),
                database,
                settings,
                clock.instant(),
                Map.of(),
                ViewNesting.NONE,
                false,
                AccessContext.SERVER);
    }
}
