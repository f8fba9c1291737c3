package dev.penstock.internal.exec.job;

import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.penstock.spi.ErrorCode.TIMEOUT_EXCEEDED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.QueryProgress;
import dev.penstock.spi.RowsAndBytes;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One running statement. It ends early by failing at its next check, so what it has committed by then stays. */
public final class QueryJob implements QueryProgress {
    /** The job of Kafka consumers and merges. It has no limits, is never cancelled, and is not in system.processes. */
    public static final QueryJob BACKGROUND =
            new QueryJob(Caller.local(), () -> "", "", QuerySettings.defaults(), false);

    /** How long a cancelled statement has to hand its error to a client that it is waiting for. */
    private static final Duration ERROR_DELIVERY_GRACE = Duration.ofSeconds(1);

    private final Caller caller;
    private final Supplier<String> text;
    private final String database;
    private final Settings settings;
    private final boolean endsWithClient;
    private final long startNanos = System.nanoTime();
    private final Set<RunningPlan> steps = new HashSet<>();
    private RowsAndBytes readByEndedSteps = RowsAndBytes.NONE;
    private RowsAndBytes written = RowsAndBytes.NONE;
    private volatile @Nullable Cancellation cancellation;
    private volatile @Nullable UUID task;
    private volatile @Nullable UUID session;
    private volatile @Nullable Target target;
    private volatile boolean caughtUp;
    private volatile StatementObserver observer = StatementObserver.NONE;
    private volatile Map<String, ExternalTable> externalTables = Map.of();
    private volatile Set<String> temporaryTables = Set.of();

    /** Null for a statement that never queues. */
    private volatile QueryQueue.@Nullable Ticket ticket;

    /** The table that an ALTER, an UPDATE or a DELETE changes. */
    public record Target(String database, String table) {}

    /** Rows that the client has sent with the statement, which reads them as it does a temporary table. */
    public record ExternalTable(List<Field> fields, Block rows) {}

    private record Cancellation(ErrorCode code, String reason, Duration elapsed) {}

    /**
     * @param text gives the statement without its data and its secrets
     * @param onlyReads whether the statement is worth nothing once its client has left
     */
    public QueryJob(Caller caller, Supplier<String> text, String database, Settings settings, boolean onlyReads) {
        this.caller = caller;
        this.text = text;
        this.database = database;
        this.settings = settings;
        this.endsWithClient = onlyReads && settings.get(QuerySettings.CANCEL_ON_CLIENT_CLOSE);
    }

    public Caller caller() {
        return caller;
    }

    public String text() {
        return text.get();
    }

    public String database() {
        return database;
    }

    /** Links this job to the ON CLUSTER task that it waits for or works on, so that KILL finds both. */
    public void belongsTo(UUID task) {
        this.task = task;
    }

    public Optional<UUID> task() {
        return Optional.ofNullable(task);
    }

    /** Gives the statement the temporary tables of a session. */
    public void runsIn(UUID session) {
        this.session = session;
    }

    public Optional<UUID> session() {
        return Optional.ofNullable(session);
    }

    public void setObserver(StatementObserver observer) {
        this.observer = observer;
    }

    public StatementObserver observer() {
        return observer;
    }

    /** The names that mean the session's temporary tables for the whole statement, whatever the session does meanwhile. */
    public void setTemporaryTables(Set<String> names) {
        temporaryTables = Set.copyOf(names);
    }

    /** An external table counts as one. */
    public boolean hasTemporaryTable(String name) {
        return temporaryTables.contains(name) || externalTables.containsKey(name);
    }

    public void setExternalTables(Map<String, ExternalTable> byName) {
        externalTables = Map.copyOf(byName);
    }

    public Map<String, ExternalTable> externalTables() {
        return externalTables;
    }

    public void mutates(Target target) {
        this.target = target;
    }

    public Optional<Target> target() {
        return Optional.ofNullable(target);
    }

    public void markCaughtUp() {
        caughtUp = true;
    }

    /** Whether its snapshot has all that any node had committed when the statement was sent. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    public Settings settings() {
        return settings;
    }

    /** Beyond this, its sorts, joins and groupings spill. 0 leaves them to the server's limit. */
    public long memoryBytes() {
        return settings.get(QuerySettings.MAX_MEMORY_USAGE);
    }

    @Override
    public Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    public synchronized void begin(RunningPlan step) {
        steps.add(step);
    }

    public synchronized void end(RunningPlan step) {
        if (steps.remove(step)) {
            readByEndedSteps = readByEndedSteps.plus(step.source());
        }
    }

    @Override
    public synchronized RowsAndBytes read() {
        return steps.stream()
                .map(step -> step.source().times(step.progress()))
                .reduce(readByEndedSteps, RowsAndBytes::plus);
    }

    @Override
    public synchronized RowsAndBytes toRead() {
        return steps.stream().map(RunningPlan::source).reduce(readByEndedSteps, RowsAndBytes::plus);
    }

    public synchronized void addWritten(RowsAndBytes amount) {
        written = written.plus(amount);
    }

    @Override
    public synchronized RowsAndBytes written() {
        return written;
    }

    /** The first reason stands. */
    public synchronized void cancel(ErrorCode code, String reason) {
        if (cancellation == null) {
            cancellation = new Cancellation(code, reason, elapsed());
        }
        steps.forEach(RunningPlan::interrupt);
    }

    public boolean isCancelled() {
        return cancellation != null;
    }

    public void requireNotCancelled() {
        Cancellation given = cancellation;
        if (given != null) {
            throw new PenstockException(given.code(), given.reason());
        }
    }

    void setTicket(QueryQueue.Ticket given) {
        ticket = given;
    }

    private Optional<QueryQueue.Ticket> ticket() {
        return Optional.ofNullable(ticket);
    }

    /** Whether it is waiting for a turn in the {@link QueryQueue}. */
    public boolean isQueued() {
        return ticket().filter(QueryQueue.Ticket::isWaiting).isPresent();
    }

    /** Comes before a query is planned. */
    public void awaitLightTurn() {
        ticket().ifPresent(own -> {
            own.requestLightTurn();
            own.await(this);
        });
    }

    /** Comes before each piece of work on a plan that reads so many rows in all. */
    public void awaitTurnToRead(long rows) {
        ticket().filter(unused -> rows >= QueryQueue.HEAVY_ROWS).ifPresent(own -> {
            own.requestHeavyTurn();
            own.await(this);
        });
    }

    /** Comes before a write to the client. If the write blocks, the statement loses its turn. */
    public void markAwaitingClient() {
        ticket().ifPresent(QueryQueue.Ticket::markAwaitingClient);
    }

    /** For work that others wait for, perhaps consumers, who must not end up waiting in the queue that way. */
    public <T> T withoutQueueing(Supplier<T> work) {
        QueryQueue.Ticket own = ticket;
        if (own == null) {
            return work.get();
        }
        ticket = null;
        try {
            return work.get();
        } finally {
            ticket = own;
        }
    }

    void releaseTurn() {
        ticket().ifPresent(QueryQueue.Ticket::release);
    }

    /** For a statement that waits in a loop. */
    public void pause(Duration pause) {
        requireNotCancelled();
        Threads.sleep(pause);
    }

    /** Called again and again, because an interrupt that comes just before DuckDB starts a statement is lost. */
    void enforce() {
        Cancellation given = cancellation;
        Duration limit = settings.get(QuerySettings.MAX_EXECUTION_TIME);
        if (given != null) {
            cancel(given.code(), given.reason());
            if (elapsed().compareTo(given.elapsed().plus(ERROR_DELIVERY_GRACE)) > 0) {
                caller.client().stopWaiting();
            }
        } else if (!limit.isZero() && elapsed().compareTo(limit) > 0) {
            cancel(
                    TIMEOUT_EXCEEDED,
                    "Timeout exceeded: the statement ran for more than %s ms. Raise max_execution_time"
                            .formatted(limit.toMillis()));
        } else if (caller.client().hasCancelled()) {
            cancel(QUERY_WAS_CANCELLED, "The statement was cancelled by its client");
        } else if (endsWithClient && caller.client().hasDisconnected()) {
            cancel(QUERY_WAS_CANCELLED, "The query was cancelled, because its client hung up");
        }
        if (settings.get(QuerySettings.SEND_PROGRESS)
                || caller.client().blocks().isPresent()) {
            caller.client().showProgress(this, Duration.ofMillis(settings.get(QuerySettings.PROGRESS_INTERVAL)));
        }
    }
}
