package dev.penstock.internal.simulation;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.command.cluster.NodeStartup;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.ingest.client.Producers;
import dev.penstock.internal.ingest.kafka.KafkaProducers;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Statement.DdlStatement;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import dev.penstock.spi.Peers;
import dev.penstock.spi.s3.StorageOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.IntStream;

/** One machine: a real node on a disk and a connection that go wrong. */
class SimulatedNode implements AutoCloseable {
    /** Short, so that a node that is away for a moment falls off it. */
    private static final int JOURNAL_LENGTH = 12;

    private final Faults faults;
    private final Path root;
    private final SimulatedDisk disk;
    private final MemoryStore store;
    private final PlanExecutor executor;
    private final InstantSource clock;
    private Runnable overtaker = () -> {};
    private Producers producers = new KafkaProducers();
    private StorageOptions storage = StorageOptions.NONE;
    private DataDirectory directory;
    private RunningNode node;

    /** The executor must be allowed to reach the directory. */
    SimulatedNode(
            Path root, Faults faults, Defect defect, MemoryStore store, PlanExecutor executor, InstantSource clock) {
        this.root = root;
        this.faults = faults;
        this.disk = new SimulatedDisk(root, faults, defect, () -> overtaker.run());
        this.store = store;
        this.executor = executor;
        this.clock = clock;
    }

    void start(Host.Profile profile, NodeLiveness presence, Peers peers) {
        directory = new DataDirectory(root, disk);
        Committer committer = new NodeStartup(new SimulatedStore(store, this), presence, directory, profile)
                .join(clock, JOURNAL_LENGTH);
        node = RunningNode.start(committer, directory, presence, peers, producers, storage, executor, clock);
    }

    /** From the next start on. */
    void writeThrough(Producers simulated) {
        producers = simulated;
    }

    /** From the next start on. */
    void useStorage(StorageOptions simulated) {
        storage = simulated;
    }

    /** What others do while this node is frozen between the writing of a part and its commit. */
    void whenFrozen(Runnable others) {
        overtaker = others;
    }

    /** On a lone node nothing else can commit meanwhile. */
    void freezeAtCommit() {}

    void whileListing(String path) {}

    void afterLostReply() {}

    boolean isCutOff() {
        return false;
    }

    Faults faults() {
        return faults;
    }

    Path root() {
        return root;
    }

    boolean isRunning() {
        return node != null;
    }

    RunningNode node() {
        return node;
    }

    void define(String statement) {
        DdlCommands.execute((DdlStatement) Parser.statement(statement).statement(), node.context(node.latest()));
    }

    Table table(String name) {
        return node.latest().catalog().table(new TableName(Database.DEFAULT, name));
    }

    long rowCount(String table) {
        return node.latest().parts(table(table)).stream()
                .mapToLong(Part::rowCount)
                .sum();
    }

    List<List<Object>> rows(String select) {
        return rows(select, node.context(node.latest()));
    }

    List<List<Object>> rows(String select, QueryContext context) {
        Query query = ((SelectStatement) Parser.statement(select).statement()).query();
        Block block = executor.collect(Analyzer.query(query, context));
        return IntStream.range(0, block.rowCount())
                .mapToObj(row ->
                        block.columns().stream().map(column -> column.get(row)).toList())
                .toList();
    }

    /** Without those that the disk refused to delete, which are left for the next start. */
    List<PartId> partFiles() {
        return node.parts().files().list().stream()
                .filter(file -> !disk.refusedToDelete(node.parts().files().path(file)))
                .toList();
    }

    void cutPower() {
        close();
        try {
            disk.dropUnsynced();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        faults.restorePower();
    }

    void wipe() {
        disk.forgetAll();
        cutPower();
    }

    /** As a process ends when it is killed: nothing more is written. */
    @Override
    public void close() {
        node = null;
        if (directory != null) {
            directory.close();
        }
    }
}
