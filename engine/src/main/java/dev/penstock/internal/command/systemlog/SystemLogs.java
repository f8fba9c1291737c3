package dev.penstock.internal.command.systemlog;

import dev.penstock.internal.base.concurrent.PeriodicWorker;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.table.merge.Merger;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.spi.Caller;
import dev.penstock.spi.LogRetentionDays;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's query log and part log, and the thread that flushes them. They lie outside the store, so they make no commit,
 * go on while ZooKeeper is away, and do not log themselves.
 */
public final class SystemLogs implements AutoCloseable {
    /** As in ClickHouse. */
    private static final Duration FLUSH_INTERVAL = Duration.ofMillis(7500);

    /** How long a replaced file stays for readers that are no statements, such as a dictionary's load. */
    private static final Duration READERS_GRACE = Duration.ofMinutes(1);

    private final InstantSource clock;
    private final RunningQueries jobs;
    private final SystemLog<QueryLogEntry> queries;
    private final SystemLog<PartLogEntry> parts;
    private final PartLog partEvents;
    private volatile @Nullable PeriodicWorker worker;

    public SystemLogs(Path directory, LogRetentionDays retention, RunningQueries jobs, InstantSource clock) {
        SystemLog.Environment environment =
                new SystemLog.Environment(directory, new LocalDurableFiles(), clock, this::wake);
        this.clock = clock;
        this.jobs = jobs;
        this.queries = new SystemLog<>("query_log", QueryLogColumns.all(), retention.queryDays(), environment);
        this.parts = new SystemLog<>("part_log", PartLogEntry.columns(), retention.partDays(), environment);
        this.partEvents = new PartLog(parts, environment);
    }

    /** Begins to follow the node's parts, and to flush by itself. */
    public void start(Snapshots snapshots, Transactions transactions, Merger merger) {
        if (parts.isOn()) {
            partEvents.watch(snapshots, transactions, merger);
        }
        if (parts.isOn() || queries.isOn()) {
            worker = new PeriodicWorker("penstock-logs", FLUSH_INTERVAL, this::maintain);
        }
    }

    public List<SystemTable> tables() {
        return List.of(queries.table(), parts.table());
    }

    /** For a request that has just come, with the database and the settings that it has so far. */
    public LoggedStatement receive(Caller caller, String database, Settings settings) {
        return new LoggedStatement(queries, clock, caller, database, settings);
    }

    /** SYSTEM FLUSH LOGS. */
    public void flush() {
        partEvents.compareSnapshots();
        queries.flush();
        parts.flush();
    }

    private void wake() {
        Optional.ofNullable(worker).ifPresent(PeriodicWorker::wake);
    }

    private void maintain() {
        Duration longestRunning =
                jobs.all().stream().findFirst().map(QueryJob::elapsed).orElse(Duration.ZERO);
        Instant oldestReader = clock.instant().minus(longestRunning).minus(READERS_GRACE);
        queries.maintain(oldestReader);
        partEvents.compareSnapshots();
        parts.maintain(oldestReader);
    }

    @Override
    public void close() {
        Optional.ofNullable(worker).ifPresent(PeriodicWorker::close);
        partEvents.compareSnapshots();
        queries.close();
        parts.close();
    }
}
