package dev.penstock.internal.simulation;

import dev.penstock.internal.Engine;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.cluster.Furnishing;
import dev.penstock.internal.cluster.TaskRunner;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.disk.DataDirectory;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.kafka.KafkaBrokers;
import dev.penstock.internal.merge.Merger;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.node.QueryEnvironment;
import dev.penstock.internal.node.Transactions;
import dev.penstock.internal.replica.Copies;
import dev.penstock.internal.replica.LocalParts;
import dev.penstock.internal.replica.Peers;
import dev.penstock.internal.replica.Reach;
import dev.penstock.internal.replica.Replicator;
import dev.penstock.internal.statement.Changes;
import dev.penstock.internal.store.Presence;
import dev.penstock.internal.table.KafkaConfig;
import dev.penstock.internal.table.KafkaTable;
import dev.penstock.internal.topic.KafkaStorage;
import java.time.InstantSource;

/** The components of one process of a simulated machine, put together as {@link Engine} does. */
record RunningNode(
        Committer committer, LocalParts parts, Copies copies, Presence presence, QueryEnvironment environment) {
    private static final int MINIMUM_COPIES = 2;

    static RunningNode start(
            Committer committer,
            DataDirectory directory,
            Presence presence,
            Peers peers,
            Executor executor,
            InstantSource clock) {
        Reach reach = new Reach(presence, clock);
        LocalParts parts = new LocalParts(committer, directory.parts(), peers, reach, clock);
        Copies copies = new Copies(committer, parts, peers, reach, MINIMUM_COPIES);
        QueryEnvironment environment = new QueryEnvironment(
                executor,
                new Transactions(committer, copies, presence),
                parts,
                Engine.tables(new KafkaBrokers(), KafkaConfig.NONE),
                new SchemaSources(directory.schemaDirectory()),
                clock);
        new Furnishing(environment.transactions(), environment.tables().storages(), clock).finish();
        parts.sweeper().sweep();
        return new RunningNode(committer, parts, copies, presence, environment);
    }

    Snapshot latest() {
        return committer.snapshots().latest();
    }

    QueryContext context(Snapshot snapshot) {
        return environment.context(snapshot);
    }

    Transactions transactions() {
        return environment.transactions();
    }

    KafkaTable kafka(Table table) {
        return KafkaStorage.table(table, context(latest()));
    }

    Merger merger() {
        return new Merger(environment, copies);
    }

    /** It does not know which parts this node's other mergers have reserved, as one on another replica would not. */
    Merger rivalMerger() {
        return new Merger(
                new QueryEnvironment(
                        environment.executor(),
                        new Transactions(committer, copies, presence),
                        parts,
                        environment.tables(),
                        environment.schemas(),
                        environment.clock()),
                copies);
    }

    Replicator replicator() {
        return new Replicator(committer, parts, copies.underReplication(), environment.clock());
    }

    TaskRunner taskRunner() {
        return new TaskRunner(environment, new Changes(merger(), copies)::run);
    }
}
