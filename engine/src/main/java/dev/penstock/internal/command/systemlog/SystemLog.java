package dev.penstock.internal.command.systemlog;

import dev.penstock.internal.base.error.FailureLog;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.parts.disk.DurableFiles;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.TimeZones;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One log: entries that wait in memory, and the files that they are flushed to. Adding an entry never waits for the disk
 * and never fails. Entries that do not fit in memory or cannot be written are dropped, and the server's log says so.
 */
final class SystemLog<T> {
    private static final Logger LOG = LoggerFactory.getLogger(SystemLog.class);
    private static final long LARGEST_BYTES = 1L << 30;

    /** What all logs of a node share. The action asks for an early flush. */
    record Environment(Path root, DurableFiles disk, InstantSource clock, Runnable wake) {}

    private final String name;
    private final SystemTable.Builder<T> columns;
    private final Duration retention;
    private final Environment environment;
    private final SystemLogFiles files;
    private final FailureLog failures;

    /** Guards the three fields below. This object's own lock is held while files are written. */
    private final Object queueLock = new Object();

    private List<T> queue = new ArrayList<>();
    private long queuedBytes;
    private long dropped;

    private boolean closed;

    /** Whether rows have been written since the last failure. */
    private boolean hasFlushed;

    /** A log with no retention is off: it shows the rows that it has, and changes no file. */
    SystemLog(String name, SystemTable.Builder<T> columns, int retentionDays, Environment environment) {
        this.name = name;
        this.columns = columns;
        this.retention = Duration.ofDays(retentionDays);
        this.environment = environment;
        this.files = new SystemLogFiles(
                environment.root().resolve(name), columns.fields(), environment.disk(), environment.clock());
        this.failures = new FailureLog(LOG, "system." + name, environment.clock());
    }

    /** The columns that every log has, for the moment of its event. */
    static <T> SystemTable.Builder<T> withTimes(SystemTable.Builder<T> columns, Function<T, Instant> time) {
        return columns.column(
                        "event_date",
                        "Date",
                        row -> LocalDate.ofInstant(time.apply(row), TimeZones.server())
                                .toEpochDay())
                .column("event_time", "DateTime", time::apply)
                .column("event_time_microseconds", "DateTime64(6)", time::apply);
    }

    boolean isOn() {
        return !retention.isZero();
    }

    /** @param sizeBytes about what the entry keeps on the heap */
    void add(T entry, long sizeBytes) {
        long budget = MemoryBudget.SYSTEM_LOG.bytes();
        synchronized (queueLock) {
            if (queuedBytes >= budget) {
                dropped++;
                return;
            }
            if (queuedBytes < budget / 4 && queuedBytes + sizeBytes >= budget / 4) {
                environment.wake().run();
            }
            queue.add(entry);
            queuedBytes += sizeBytes;
        }
    }

    /** Afterwards queries see every entry that was added before. If it fails, those that were waiting are lost. */
    synchronized void flush() {
        List<T> entries;
        synchronized (queueLock) {
            entries = queue;
            queue = new ArrayList<>();
            queuedBytes = 0;
        }
        if (!entries.isEmpty() && !closed) {
            files.append(columns.block(entries));
            hasFlushed = true;
        }
    }

    /** @param oldestReader no running query began before this moment */
    synchronized void maintain(Instant oldestReader) {
        if (!isOn() || closed) {
            return;
        }
        // Files go first, since that may make the room for the flush.
        reportingFailure("Old rows cannot be deleted", () -> {
            files.expire(
                    retention,
                    Math.min(LARGEST_BYTES, environment.root().toFile().getTotalSpace() / 50));
            files.deleteObsolete(oldestReader);
        });
        reportingFailure("Rows were dropped", this::flush);
        reportingFailure("Its files cannot be merged", files::mergeIfDue);
        long count = takeDropped();
        if (count > 0) {
            report(count + " rows were dropped, because they came faster than they could be written", null);
        }
        if (hasFlushed) {
            failures.ended("It works again");
        }
    }

    private long takeDropped() {
        synchronized (queueLock) {
            long count = dropped;
            dropped = 0;
            return count;
        }
    }

    private void reportingFailure(String outcome, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            report(outcome + ". " + e.getMessage(), e);
        }
    }

    private void report(String failure, @Nullable Throwable cause) {
        hasFlushed = false;
        failures.failed(failure, cause);
    }

    /** Writes what is waiting, and nothing afterwards. */
    synchronized void close() {
        reportingFailure("Rows were dropped", this::flush);
        closed = true;
    }

    /** It shows the rows that have been flushed. */
    SystemTable table() {
        List<Field> fields = columns.fields();
        return new SystemTable(
                name, fields, reading -> new SystemLogInput(new TableName(Database.SYSTEM, name), fields, files));
    }
}
