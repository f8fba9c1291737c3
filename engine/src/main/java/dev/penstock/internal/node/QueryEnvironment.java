package dev.penstock.internal.node;

import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.replica.PartStore;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import java.time.InstantSource;
import java.util.Map;

/** What reading and writing tables needs, whatever the snapshot and the settings. It makes each {@link QueryContext}. */
public record QueryEnvironment(
        Executor executor,
        Transactions transactions,
        PartStore parts,
        Tables tables,
        SchemaSources schemas,
        InstantSource clock) {
    /** For work that counts towards a job and ends with it. */
    public QueryEnvironment serving(Job job) {
        return new QueryEnvironment(executor.serving(job), transactions.serving(job), parts, tables, schemas, clock);
    }

    public QueryEnvironment using(Executor other) {
        return new QueryEnvironment(other, transactions, parts, tables, schemas, clock);
    }

    public QueryEnvironment on(Errand task) {
        return new QueryEnvironment(executor, transactions.on(task), parts, tables, schemas, clock);
    }

    /** For work that no session asked for. */
    public QueryContext context(Snapshot snapshot) {
        return context(snapshot, Database.DEFAULT, QuerySettings.defaults());
    }

    public QueryContext context(Snapshot snapshot, String database, Settings settings) {
        return new QueryContext(
                this, transactions.seen(snapshot), database, settings, clock.instant(), Map.of(), Nesting.NONE, false);
    }
}
