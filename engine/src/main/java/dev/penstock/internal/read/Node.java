package dev.penstock.internal.read;

import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.commit.Claims;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import java.time.InstantSource;
import java.util.Map;

/** What all the statements, streams and merges of one node share. */
public record Node(
        Committer committer,
        PartFiles files,
        Executor executor,
        InstantSource clock,
        Map<String, String> macros,
        SystemTables systemTables,
        SchemaSources schemas,
        Claims claims,
        Dictionaries dictionaries) {
    public Node(
            Committer committer,
            PartFiles files,
            Executor executor,
            InstantSource clock,
            Map<String, String> macros,
            SystemTables systemTables,
            SchemaSources schemas) {
        this(committer, files, executor, clock, macros, systemTables, schemas, new Claims(), new Dictionaries());
    }

    public Snapshot latest() {
        return committer.snapshots().latest();
    }

    public Snapshots.Pin pin() {
        return committer.snapshots().pin();
    }

    /** For work that no session asked for. */
    public QueryContext context(Snapshot snapshot) {
        return context(snapshot, Database.DEFAULT, QuerySettings.defaults());
    }

    public QueryContext context(Snapshot snapshot, String database, Settings settings) {
        return new QueryContext(this, snapshot, database, settings, clock.instant(), Map.of(), Nesting.NONE);
    }
}
