package dev.penstock.internal.command.systemlog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.LogSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.command.systemlog.QueryLogEntry.EventType;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.StatementObserver;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ClientInfo;
import dev.penstock.spi.RowsAndBytes;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows one statement, and adds its rows to the query log.
 *
 * <pre>
 * received to started   QueryStart. A statement that processes no rows starts only when it has succeeded
 * received to failed    ExceptionBeforeStart
 * started  to finished  QueryFinish
 * started  to failed    ExceptionWhileProcessing
 * </pre>
 */
public final class LoggedStatement implements StatementObserver {
    private final SystemLog<QueryLogEntry> log;
    private final InstantSource clock;
    private final Caller caller;
    private final ClientInfo client;
    private final Instant received;
    private final long receivedNanos = System.nanoTime();
    private final double draw = ThreadLocalRandom.current().nextDouble();
    private final Set<TableName> tables = new HashSet<>();
    private String database;
    private Settings settings;
    private byte[] head = new byte[0];
    private Predicate<TableName> isShown = table -> false;
    private @Nullable Statement statement;
    private @Nullable QueryJob job;
    private QueryLogEntry.@Nullable Request request;
    private RowsAndBytes result = RowsAndBytes.NONE;
    private boolean started;

    LoggedStatement(
            SystemLog<QueryLogEntry> log, InstantSource clock, Caller caller, String database, Settings settings) {
        this.log = log;
        this.clock = clock;
        this.caller = caller;
        this.client = caller.client().info();
        this.received = clock.instant();
        this.database = database;
        this.settings = settings;
    }

    /** The start of the request, which may go on with data. */
    public synchronized void setText(byte[] text) {
        head = text;
    }

    /** Those that are known to be valid so far. */
    public synchronized void setSettings(Settings given) {
        settings = given;
    }

    public synchronized void setStatement(Statement parsed) {
        statement = parsed;
    }

    /** The tables that a statement names without looking them up for reading or changing. */
    private static Stream<TableName> namedTables(Statement statement) {

        if (statement instanceof Statement.Rename rename) {
            return rename.pairs().stream().flatMap(pair -> Stream.of(pair.from(), pair.to()));
        }
        return statement instanceof Statement.ChangeTable change
                ? change.names().stream()
                : statement.creates().stream().map(Statement.Create::name);
    }

    /** Comes after {@link #setStatement}. Users read their own rows, so only the tables that the user may see are logged. */
    public synchronized void follow(QueryJob running, Principal user) {
        isShown = table -> SystemTableRule.showsTable(user, table);
        job = running;
        database = running.database();
        namedTables(requireNonNull(statement)).map(name -> name.in(database)).forEach(this::uses);
        running.setObserver(this);
    }

    @Override
    public synchronized void uses(TableName table) {
        if (!TableName.TEMPORARY.equals(table.database())
                && !Database.isTemporaryName(table.requireDatabase())
                && isShown.test(table)) {
            tables.add(table);
        }
    }

    @Override
    public synchronized void starts() {
        if (!started) {
            started = true;
            add(EventType.QUERY_START, Optional.empty());
        }
    }

    @Override
    public synchronized void returns(Block rows) {
        result = result.plus(new RowsAndBytes(rows.rowCount(), rows.sizeBytes()));
    }

    public synchronized void finish() {
        starts();
        add(EventType.QUERY_FINISH, Optional.empty());
    }

    public synchronized void fail(Throwable thrown) {
        add(
                started ? EventType.EXCEPTION_WHILE_PROCESSING : EventType.EXCEPTION_BEFORE_START,
                Optional.of(LoggedError.of(thrown)));
    }

    private void add(EventType type, Optional<LoggedError> failure) {
        boolean isStart = type == EventType.QUERY_START;
        Duration duration = isStart ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - receivedNanos);
        if (log.isOn()
                && settings.get(LogSettings.LOG_QUERIES)
                && draw < settings.get(LogSettings.PROBABILITY)
                && type.compareTo(EventType.valueOf(settings.get(LogSettings.MIN_TYPE))) >= 0
                && duration.toMillis() >= settings.get(LogSettings.MIN_DURATION_MILLIS)) {
            QueryLogEntry entry = new QueryLogEntry(
                    type,
                    request(),
                    isStart ? received : clock.instant(),
                    duration,
                    isStart ? QueryLogEntry.Amounts.NONE : amounts(failure.isPresent()),
                    List.copyOf(tables),
                    failure);
            log.add(entry, entry.sizeBytes());
        }
    }

    /** An INSERT that fails stores nothing. As in ClickHouse, the result of one that succeeds is what it wrote. */
    private QueryLogEntry.Amounts amounts(boolean failed) {
        if (job == null) {
            return QueryLogEntry.Amounts.NONE;
        }
        RowsAndBytes written = failed ? RowsAndBytes.NONE : job.written();
        return new QueryLogEntry.Amounts(job.read(), written, result.plus(written));
    }

    /** The values of parameters are left out, since nothing tells which of them are secret. */
    private QueryLogEntry.Request request() {
        if (request == null) {
            request = new QueryLogEntry.Request(
                    caller.user().name(),
                    caller.queryId(),
                    client,
                    received,
                    database,
                    new LoggedText(head, statement, settings.get(LogSettings.CUT_TO_LENGTH)),
                    settings.get(LogSettings.COMMENT),
                    settings.get(LogSettings.LOG_SETTINGS)
                            ? Map.copyOf(Maps.filterKeys(
                                    settings.texts(), name -> !name.startsWith(QuerySettings.PARAMETER_PREFIX)))
                            : Map.of());
        }
        return request;
    }
}
