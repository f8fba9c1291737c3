package dev.penstock.internal;

import static dev.penstock.spi.ErrorCode.MEMORY_LIMIT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.concurrent.Lifecycle;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.concurrent.Workers;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.command.access.AccessCommands;
import dev.penstock.internal.command.access.AccessTables;
import dev.penstock.internal.command.backup.BackupCommands;
import dev.penstock.internal.command.backup.files.BackupDestinations;
import dev.penstock.internal.command.cluster.DdlWorker;
import dev.penstock.internal.command.cluster.NodeStartup;
import dev.penstock.internal.command.cluster.ReplicaBootstrap;
import dev.penstock.internal.command.cluster.StoreEncryptionMigration;
import dev.penstock.internal.command.cluster.StoreMigration;
import dev.penstock.internal.command.refresh.RefreshScheduler;
import dev.penstock.internal.command.replay.RepairStarter;
import dev.penstock.internal.command.replay.ReplayScheduler;
import dev.penstock.internal.command.statement.CommandRunner;
import dev.penstock.internal.command.statement.Reply;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.internal.command.statement.StatementDispatcher;
import dev.penstock.internal.command.statement.StatementExecutor;
import dev.penstock.internal.command.statement.TemporaryTables;
import dev.penstock.internal.command.system.RunningStatement;
import dev.penstock.internal.command.system.SystemTableList;
import dev.penstock.internal.command.system.ViewRefreshesTable;
import dev.penstock.internal.command.system.kafka.KafkaConsumerSystemTables;
import dev.penstock.internal.command.systemlog.SystemLogs;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.exec.duckdb.SpillDirectory;
import dev.penstock.internal.exec.job.DiskReserve;
import dev.penstock.internal.exec.job.IngestBacklog;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.QueryQueue;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.format.nativeblock.NativeBlockReader;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.ingest.client.Producers;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.kafka.KafkaProducers;
import dev.penstock.internal.ingest.kafka.RealKafkaCluster;
import dev.penstock.internal.ingest.outbox.OutboxSenders;
import dev.penstock.internal.ingest.position.LostPartReporter;
import dev.penstock.internal.ingest.stream.KafkaStreams;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.ingest.topic.PipelineScaffold;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.BearerTokenKey;
import dev.penstock.internal.meta.access.CatalogAccounts;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.keeper.KeeperSession;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.parts.parquet.ParquetWriter;
import dev.penstock.internal.parts.replica.PeerService;
import dev.penstock.internal.parts.replica.Replicator;
import dev.penstock.internal.parts.s3.ObjectCleaner;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.dictionary.Dictionaries;
import dev.penstock.internal.table.file.FileFunctions;
import dev.penstock.internal.table.iceberg.IcebergCatalog;
import dev.penstock.internal.table.iceberg.PartLocations;
import dev.penstock.internal.table.iceberg.PinDirectories;
import dev.penstock.internal.table.iceberg.SnapshotPins;
import dev.penstock.internal.table.merge.BackgroundMerges;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.internal.table.query.SystemTables;
import dev.penstock.internal.table.query.Tables;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.internal.table.storage.BufferStorage;
import dev.penstock.internal.table.storage.DistributedStorage;
import dev.penstock.internal.table.storage.JoinStorage;
import dev.penstock.internal.table.storage.KeeperMapStorage;
import dev.penstock.internal.table.storage.LogStorage;
import dev.penstock.internal.table.storage.MergeStorage;
import dev.penstock.internal.table.storage.MergeTreeStorage;
import dev.penstock.internal.table.storage.NullStorage;
import dev.penstock.internal.table.storage.SetStorage;
import dev.penstock.spi.Account;
import dev.penstock.spi.NativeBlock;
import dev.penstock.spi.StatementRequest;
import dev.penstock.spi.StoredAccounts;
import dev.penstock.spi.User;
import dev.penstock.spi.iceberg.IcebergTables;
import dev.penstock.spi.keeper.KeeperAddress;
import dev.penstock.spi.keeper.KeeperSecret;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One running node: its tables, its streams and its merges. */
public final class Engine implements AutoCloseable {
    private static final int JOURNAL_LENGTH = 1000;

    private final Lifecycle lifecycle;
    private final List<PlanExecutor> executors;
    private final Committer committer;
    private final Transactions transactions;
    private final Tables tables;
    private final StatementExecutor statements;

    private final PeerService peerService;
    private final IcebergTables icebergTables;

    private Engine(EngineOptions options, Lifecycle lifecycle) {
        this.lifecycle = lifecycle;
        DataDirectory directory = new DataDirectory(options.dataDirectory(), new LocalDurableFiles());
        lifecycle.onClose(directory::close);
        ParquetWriter.loadCompressor();
        StoreConnection connection = StoreConnection.open(options.cluster(), directory, lifecycle);
        // Statements have a DuckDB of their own, so that no query can take the memory or the threads of ingest.
        List<Path> readable = List.of(directory.parts().root(), directory.cacheDirectory(), directory.logDirectory());
        PlanExecutor executor = new PlanExecutor(
                readable,
                new SpillDirectory(directory.backgroundSpillDirectory(), OptionalLong.empty()),
                options.queries().backgroundMemoryBytes());
        lifecycle.onClose(executor::close);
        PlanExecutor queries = new PlanExecutor(
                readable,
                new SpillDirectory(directory.spillDirectory(), options.queries().spillBytes()),
                options.queries().memoryBytes());
        lifecycle.onClose(queries::close);
        executors = List.of(executor, queries);
        executors.forEach(each -> lifecycle.start("penstock-duckdb", each::maintain));
        lifecycle.start("penstock-reserve", directory.reserve()::grow);
        InstantSource clock = InstantSource.system();
        int cores = Runtime.getRuntime().availableProcessors();
        IngestBacklog backlog = new IngestBacklog(clock);
        RunningQueries jobs =
                new RunningQueries(options.queries().concurrency(), new QueryQueue(cores, backlog, clock));
        SystemLogs logs = new SystemLogs(directory.logDirectory(), options.logs(), jobs, clock);
        lifecycle.onClose(logs::close);
        lifecycle.onClose(jobs::close);
        KafkaProducers producers = new KafkaProducers();
        lifecycle.onClose(producers::close);
        committer = new NodeStartup(connection.store(), connection.liveness(), directory, options.profile())
                .join(clock, JOURNAL_LENGTH);
        PartComponents parts =
                PartComponents.open(options, directory, committer, connection.liveness(), clock, lifecycle);
        transactions = new Transactions(committer, parts.copies(), connection.liveness());
        Dictionaries dictionaries = new Dictionaries(directory.userFilesDirectory());
        FileFunctions files = files(options, directory);
        tables = tables(producers, options.kafka(), dictionaries, files, options.users());
        QueryEnvironment background = new QueryEnvironment(
                executor,
                transactions,
                parts.store(),
                tables,
                new SchemaSources(directory.schemaDirectory()),
                clock,
                Workers.forCores(cores, MemoryBudget.WORKERS_BLOCKS.bytes()),
                backlog);
        new ReplicaBootstrap(transactions, tables.storages(), clock).finish();
        parts.local().cleaner().sweep();
        lifecycle.onClose(parts.local().cleaner()::sweep);
        peerService = new PeerService(committer, parts.local(), parts.copies().underReplication());
        SnapshotPins pins = new SnapshotPins(
                transactions, new PinDirectories(parts.objects().disks(), directory), clock);
        icebergTables = new IcebergCatalog(
                transactions,
                pins,
                new PartLocations(parts.store(), parts.objects().disks()),
                options.users(),
                clock);
        lifecycle.start("penstock-pins", pins::removeExpired);

        Merger merger = new Merger(background, parts.copies());
        logs.start(committer.snapshots(), transactions, merger);
        logs.tables().forEach(tables.systemTables()::add);
        KafkaStreams streams = new KafkaStreams(
                background,
                table ->
                        new RealKafkaCluster(table, transactions.latest().head().store()));
        KafkaConsumerSystemTables consumerTables = new KafkaConsumerSystemTables(background, options.kafka(), streams);
        consumerTables.all().forEach(tables.systemTables()::add);
        lifecycle.start("penstock-history", consumerTables::sampleHistory);
        SystemTableList.of(background, options.kafka(), dictionaries, jobs, merger)
                .forEach(tables.systemTables()::add);
        parts.systemTables(connection, background, directory).forEach(tables.systemTables()::add);
        AccessTables.all().forEach(tables.systemTables()::add);
        RefreshScheduler refreshes = new RefreshScheduler(background.using(queries), jobs);
        tables.systemTables().add(ViewRefreshesTable.of(background, refreshes));
        TemporaryTables temporaryTables = new TemporaryTables();
        CommandRunner commands = new CommandRunner(merger, streams, parts.copies(), refreshes, logs);
        statements = new StatementExecutor(
                background.using(queries),
                new StatementDispatcher(
                        commands, backups(options, directory), files, jobs, parts.copies(), temporaryTables),
                jobs,
                logs);

        lifecycle.onClose(new BackgroundMerges(background, merger, cores)::close);
        startReplication(parts, connection.store(), background);
        lifecycle.start("penstock-housekeeping", () -> {
            streams.follow();
            parts.local().cleaner().sweep();
            parts.cache().retain(transactions.latest()::exists);
            dictionaries.retain(transactions.latest());
            transactions.locks().leases().removeEnded();
            AccessCommands.cancelJobsOfDroppedUsers(jobs, accessCatalog());
        });
        lifecycle.start("penstock-objects", ObjectCleaner.PAUSE, parts.objects().cleaner()::sweep);
        startTasks(background.using(queries), commands, jobs);
        lifecycle.start("penstock-temporary", () -> temporaryTables.dropAbandoned(background));
        lifecycle.onClose(refreshes::close);
        committer.snapshots().listen(lifecycle.start("penstock-refreshes", refreshes::startDue)::wake);
        ReplayScheduler replays = new ReplayScheduler(background, streams, jobs);
        committer.snapshots().listen(lifecycle.start("penstock-replays", replays::startDue)::wake);
        lifecycle.start("penstock-dictionaries", () -> dictionaries.refresh(background));
        lifecycle.start(
                "penstock-producers",
                () -> producers.retain(transactions.latest().catalog()));
        OutboxSenders senders = new OutboxSenders(background, producers, options.kafka());
        lifecycle.onClose(senders::close);
        committer.snapshots().listen(lifecycle.start("penstock-outboxes", senders::follow)::wake);
        lifecycle.onClose(streams::close);
        streams.follow();
    }

    /** The table engines. A new one gets its row here. */
    public static Tables tables(
            Producers producers,
            KafkaConfig config,
            Dictionaries dictionaries,
            FileFunctions files,
            List<Account> users) {
        KafkaStorage kafka = new KafkaStorage(producers, config);
        Storages storages = new Storages(
                new MergeTreeStorage(),
                new NullStorage(),
                new MergeStorage(),
                new BufferStorage(),
                new LogStorage(),
                new JoinStorage(),
                new SetStorage(),
                kafka,
                new KeeperMapStorage(),
                new DistributedStorage());
        return new Tables(storages, dictionaries, new SystemTables(), kafka::read, files::read, users);
    }

    private static BackupCommands backups(EngineOptions options, DataDirectory directory) {
        return new BackupCommands(new BackupDestinations(
                options.backupDirectory(),
                new LocalDurableFiles(),
                options.storage().objectStores(),
                directory.transferDirectory()));
    }

    private static FileFunctions files(EngineOptions options, DataDirectory directory) {
        return new FileFunctions(
                directory.userFilesDirectory(),
                directory.transferDirectory(),
                options.storage().objectStores(),
                options.kafka().collections());
    }

    private void startReplication(PartComponents parts, MetaStore store, QueryEnvironment background) {
        Replicator replicator =
                new Replicator(committer, parts.local(), parts.copies().underReplication(), background.clock());
        Runnable follow = () -> {
            if (transactions.outage().isZero()) {
                replicator.follow();
            }
        };
        store.watch(StoreKey.HEAD.path(), lifecycle.start("penstock-follower", follow)::wake);
        lifecycle.start("penstock-repair", () -> {
            replicator.repair();
            new RepairStarter(background).startDue();
            LostPartReporter.report(background);
        });
    }

    private void startTasks(QueryEnvironment environment, CommandRunner commands, RunningQueries jobs) {
        DdlWorker tasks = new DdlWorker(environment, (statement, context) -> {
            QueryJob job = context.job();
            RunningStatement.target(statement, job.database()).ifPresent(job::mutates);
            jobs.runAdmitted(job, () -> commands.run(statement, context));
        });
        lifecycle.onClose(tasks::stop);
        committer.snapshots().listen(lifecycle.start("penstock-tasks", tasks::runDue)::wake);
        committer.snapshots().listen(lifecycle.start("penstock-killed-tasks", tasks::endKilled)::wake);
    }

    /** Moves the store of a lone node, which must be stopped, into the cluster's empty root. */
    public static void migrate(EngineOptions options) {
        EngineOptions.Cluster cluster = options.cluster().orElseThrow();
        try (DataDirectory directory = new DataDirectory(options.dataDirectory(), new LocalDurableFiles());
                KeeperSession session = StoreConnection.connect(cluster);
                KafkaProducers producers = new KafkaProducers()) {
            new StoreMigration(
                            directory,
                            StoreEncryptionMigration.open(session, cluster.secret()),
                            tables(
                                            producers,
                                            options.kafka(),
                                            new Dictionaries(directory.userFilesDirectory()),
                                            files(options, directory),
                                            options.users())
                                    .storages())
                    .run(options.profile());
        }
    }

    /** Gives a stopped cluster a new secret, in place of its old one or of none. */
    public static void changeSecret(KeeperAddress keeper, Optional<KeeperSecret> old, KeeperSecret fresh) {
        StoreEncryptionMigration.changeSecret(keeper, old, fresh);
    }

    /** Samples a topic and writes the statements that load it. It needs no running node. */
    public static PipelineScaffold scaffold(PipelineScaffold.Request request, Path schemaDirectory) {
        return PipelineScaffold.of(request, new SchemaSources(schemaDirectory));
    }

    /** Takes one block of the native protocol from a connection, and no byte more. It needs no running node. */
    public static NativeBlock readBlock(InputStream connection, long revision) throws IOException {
        return NativeBlockReader.read(connection, revision, Parser::type);
    }

    /** A system table's rows by column name, read without a query, so that no limit on queries applies. */
    public List<Map<String, @Nullable Object>> systemTable(String name) {
        SystemTable table = tables.systemTables().table(new TableName(Database.SYSTEM, name));
        return table.namedRows(transactions.latest().withoutTemporaryTables());
    }

    private AccessCatalog accessCatalog() {
        return new AccessCatalog(transactions.latest(), tables.configuredUsers());
    }

    public StoredAccounts storedAccounts() {
        return new CatalogAccounts(this::accessCatalog, InstantSource.system());
    }

    /** Refuses a user who may not see what {@link #systemTable} tells of every table. */
    public void requireMonitoring(User user) {
        accessCatalog().principal(user, null).require(Grant.of(Privilege.SHOW_TABLES));
    }

    /** Why this node could not run a statement or commit now. */
    public Optional<String> unreadiness() {
        if (committer.isSuperseded()) {
            return Optional.of("Another process has become this node, or the node was dropped");
        }
        if (!executors.stream().allMatch(PlanExecutor::isAvailable)) {
            return Optional.of("The query engine is being opened again after an internal error");
        }
        return transactions.outage().isZero() ? Optional.empty() : Optional.of("ZooKeeper is out of reach");
    }

    public IcebergTables icebergTables() {
        return icebergTables;
    }

    /** The key that signs bearer tokens, which all nodes share. */
    public byte[] tokenKey() {
        return BearerTokenKey.of(committer);
    }

    public PeerService peerService() {
        return peerService;
    }

    /** Starts to load the native libraries, so that a program can do its own starting meanwhile. */
    public static void prepare() {
        // A library that finds no room cannot be loaded again, so on a full disk it waits for the reserve to be
        // released.
        if (new File(System.getProperty("java.io.tmpdir")).getUsableSpace() < DiskReserve.LARGEST_BYTES) {
            return;
        }
        Threads.daemon("penstock-libraries", () -> {
                    try {
                        PlanExecutor.loadLibrary();
                        ParquetWriter.loadCompressor();
                    } catch (RuntimeException | LinkageError e) {
                        // Opening the engine meets the same failure, and reports it.
                    }
                })
                .start();
    }

    /** Locks the data directory, loads the catalog and starts the streams. */
    public static Engine open(EngineOptions options) {
        Lifecycle lifecycle = new Lifecycle();
        try {
            return new Engine(options, lifecycle);
        } catch (RuntimeException e) {
            lifecycle.close();
            throw e;
        }
    }

    /** Runs one statement. Many threads may call this at once, each with a session of its own. */
    public void execute(Session session, StatementRequest request, Reply reply) throws IOException {
        try {
            statements.execute(session, request, reply);

        } catch (OutOfMemoryError e) {
            throw new PenstockException(
                    MEMORY_LIMIT_EXCEEDED,
                    "The statement needs more of the JVM's heap than there is. Make its rows smaller, or raise -Xmx",
                    e);
        }
    }

    /** Commits the open blocks, leaves the consumer groups and cancels what still runs, within eight seconds. */
    @Override
    public void close() {
        lifecycle.close();
    }
}
