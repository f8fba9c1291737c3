package dev.penstock.internal.simulation;

import dev.penstock.internal.Engine;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.command.cluster.DdlWorker;
import dev.penstock.internal.command.cluster.ReplicaBootstrap;
import dev.penstock.internal.command.statement.TableCommands;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.exec.job.IngestBacklog;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.ingest.client.Producers;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.parts.cache.FilesystemCache;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.parts.replica.CachingPartStore;
import dev.penstock.internal.parts.replica.LocalParts;
import dev.penstock.internal.parts.replica.ObjectRanges;
import dev.penstock.internal.parts.replica.PartCopier;
import dev.penstock.internal.parts.replica.PeerHealth;
import dev.penstock.internal.parts.replica.PeerRanges;
import dev.penstock.internal.parts.replica.Replicator;
import dev.penstock.internal.parts.s3.ObjectStorage;
import dev.penstock.internal.table.dictionary.Dictionaries;
import dev.penstock.internal.table.file.FileFunctions;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.spi.Account;
import dev.penstock.spi.Peers;
import dev.penstock.spi.s3.ObjectStores;
import dev.penstock.spi.s3.StorageOptions;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;

/** The components of one process of a simulated machine, put together as {@link Engine} does. */
record RunningNode(
        Committer committer,
        LocalParts parts,
        PartCopier copies,
        ObjectStorage objects,
        NodeLiveness presence,
        QueryEnvironment environment) {
    private static final int MINIMUM_COPIES = 2;

    /** A few of a simulation's parts, so that files are evicted all the time. */
    private static final long CACHE_BYTES = 32 << 10;

    static RunningNode start(
            Committer committer,
            DataDirectory directory,
            NodeLiveness presence,
            Peers peers,
            Producers producers,
            StorageOptions storage,
            PlanExecutor executor,
            InstantSource clock) {
        PeerHealth reach = new PeerHealth(presence, clock);
        LocalParts parts = new LocalParts(committer, directory.parts(), peers, reach, clock);

        FilesystemCache cache =
                new FilesystemCache(directory.cacheDirectory(), CACHE_BYTES, () -> Long.MAX_VALUE, task -> {}, clock);
        ObjectStorage objects = ObjectStorage.of(storage, committer, directory, cache, Workers.NONE, presence, clock);
        PartCopier copies = new PartCopier(committer, parts, objects.uploader(), peers, reach, MINIMUM_COPIES);
        QueryEnvironment environment = new QueryEnvironment(
                executor,
                new Transactions(committer, copies, presence),
                new CachingPartStore(
                        parts,
                        cache,
                        objects,
                        List.of(
                                new ObjectRanges(committer, objects.disks(), clock),
                                new PeerRanges(committer, parts, peers, reach))),
                Engine.tables(
                        producers,
                        KafkaConfig.NONE,
                        new Dictionaries(directory.userFilesDirectory()),
                        new FileFunctions(
                                directory.userFilesDirectory(),
                                directory.transferDirectory(),
                                ObjectStores.NONE,
                                Map.of()),
                        List.of(Account.DEFAULT)),
                new SchemaSources(directory.schemaDirectory()),
                clock,
                Workers.NONE,
                new IngestBacklog(clock));
        new ReplicaBootstrap(environment.transactions(), environment.tables().storages(), clock).finish();
        parts.cleaner().sweep();
        return new RunningNode(committer, parts, copies, objects, presence, environment);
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
                        environment.parts(),
                        environment.tables(),
                        environment.schemas(),
                        environment.clock(),
                        environment.workers(),
                        environment.backlog()),
                copies);
    }

    Replicator replicator() {
        return new Replicator(committer, parts, copies.underReplication(), environment.clock());
    }

    DdlWorker taskRunner() {
        return new DdlWorker(environment, new TableCommands(merger(), copies)::run);
    }
}
