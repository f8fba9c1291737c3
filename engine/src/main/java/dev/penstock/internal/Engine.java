package dev.penstock.internal;

import static dev.penstock.internal.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.penstock.internal.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.concurrent.Threads;
import dev.penstock.internal.disk.DataDirectory;
import dev.penstock.internal.disk.LocalDisk;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.kafka.KafkaBroker;
import dev.penstock.internal.merge.BackgroundMerges;
import dev.penstock.internal.merge.Merger;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.SystemTables;
import dev.penstock.internal.statement.Reply;
import dev.penstock.internal.statement.Request;
import dev.penstock.internal.statement.Session;
import dev.penstock.internal.statement.Statements;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.SqliteMetaStore;
import dev.penstock.internal.stream.Streams;
import dev.penstock.internal.system.CatalogTables;
import dev.penstock.internal.system.FunctionsTable;
import dev.penstock.internal.system.KafkaTables;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running node: its tables, its streams and its merges. */
public final class Engine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);
    private static final Duration HOUSEKEEPING_PAUSE = Duration.ofSeconds(1);

    /** What is open, the latest first. */
    private final Deque<Runnable> closers;

    private final Statements statements;

    private Engine(EngineOptions options, Deque<Runnable> closers) {
        this.closers = closers;
        InstantSource clock = InstantSource.system();
        DataDirectory directory = new DataDirectory(options.dataDirectory(), new LocalDisk());
        closers.push(directory::close);
        MetaStore store = new SqliteMetaStore(directory.storeFile());
        closers.push(store::close);
        Committer committer = new Committer(store, directory, clock);
        closers.push(committer.snapshots()::deleteUnreachableFiles);
        Executor executor =
                new Executor(directory.parts().root(), directory.spillDirectory(), options.queryMemoryBytes());
        closers.push(executor::close);

        Node node = new Node(
                committer,
                directory.parts(),
                executor,
                clock,
                options.macros(),
                new SystemTables(),
                new SchemaSources(directory.schemaDirectory()));
        Merger merger = new Merger(node);
        CatalogTables.of(node).forEach(node.systemTables()::add);
        node.systemTables().add(FunctionsTable.table());
        Streams streams = new Streams(node, table -> new KafkaBroker(table, committer.storeId()));
        KafkaTables.of(node, streams).forEach(node.systemTables()::add);
        statements = new Statements(node, merger, streams);

        closers.push(new BackgroundMerges(node, merger)::close);
        ScheduledExecutorService housekeeping =
                Executors.newSingleThreadScheduledExecutor(task -> Threads.daemon("penstock-housekeeping", task));
        closers.push(housekeeping::shutdown);
        Threads.repeat(housekeeping, HOUSEKEEPING_PAUSE, () -> {
            committer.snapshots().deleteUnreachableFiles();
            // A commit in doubt may have been DDL, which no statement is waiting on any more.
            committer.settle();
            streams.follow();
        });
        closers.push(streams::close);
        streams.follow();
    }

    /** Locks the data directory, loads the catalog and starts the streams. */
    public static Engine open(EngineOptions options) {
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            return new Engine(options, closers);
        } catch (RuntimeException e) {
            closeAll(closers);
            throw e;
        }
    }

    /** Runs one statement. Many threads may call this at once, each with a session of its own. */
    public void execute(Session session, Request request, Reply reply) throws IOException {
        try {
            statements.execute(session, request, reply);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(QUERY_WAS_CANCELLED, "The statement was interrupted", e);
        } catch (OutOfMemoryError e) {
            throw new PenstockException(
                    MEMORY_LIMIT_EXCEEDED,
                    "The statement needs more of the JVM's heap than there is. Make its rows smaller, or raise -Xmx",
                    e);
        }
    }

    /** Commits the open blocks, leaves the consumer groups and cancels what still runs, within eight seconds. */
    @Override
    public synchronized void close() {
        closeAll(closers);
    }

    private static void closeAll(Deque<Runnable> closers) {
        while (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } catch (RuntimeException e) {
                LOG.warn("A part of the engine did not close cleanly", e);
            }
        }
    }
}
