package dev.penstock.internal.command.cluster;

import static dev.penstock.spi.ErrorCode.LOGICAL_ERROR;
import static dev.penstock.spi.ErrorCode.NO_REPLICA_HAS_PART;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.Alter;
import dev.penstock.internal.sql.syntax.Statement.DdlStatement;
import dev.penstock.internal.sql.syntax.Statement.Optimize;
import dev.penstock.internal.sql.syntax.Statement.Truncate;
import dev.penstock.internal.table.query.DdlTaskContext;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FailureKind;
import dev.penstock.spi.Host;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs this node's share of the statements that were given ON CLUSTER. The first live node also does that of the nodes
 * that are down, as far as it needs none of their files, since their catalogs are in the store. One thread runs
 * the tasks, and another may end those that are killed.
 */
public final class DdlWorker {
    private static final Logger LOG = LoggerFactory.getLogger(DdlWorker.class);
    private static final Duration KEPT_FOR = Duration.ofMinutes(1);
    private static final int MAXIMUM_ATTEMPTS = 5;
    private static final String KILLED = "The statement was cancelled by KILL";

    private final QueryEnvironment environment;
    private final Transactions transactions;
    private final BiConsumer<Statement, QueryContext> commands;

    /** For each node that is down, the task that only it can run. */
    private final Map<UUID, UUID> leftToHosts = new HashMap<>();

    private volatile boolean stopped;

    /** Set before a task is read for the last time, so that whoever sees the task killed also sees its job. */
    private volatile @Nullable QueryJob running;

    public DdlWorker(QueryEnvironment environment, BiConsumer<Statement, QueryContext> commands) {
        this.environment = environment;
        this.transactions = environment.transactions();
        this.commands = commands;
    }

    /** A statement that fails from now on does so because the node is closing, and is left for the next start. */
    public void stop() {
        stopped = true;
    }

    /** Cancels the work on killed tasks, and reports those that wait for their turn as cancelled. */
    public void endKilled() {
        Snapshot snapshot = transactions.latest();
        for (DdlTask task : snapshot.tasks()) {
            if (!task.killed()) {
                continue;
            }
            QueryJob job = running;
            if (job != null && job.task().equals(Optional.of(task.id()))) {
                job.cancel(QUERY_WAS_CANCELLED, KILLED);
            } else {
                snapshot.hosts().stream()
                        .filter(host -> task.awaits(host.id()) && (isOwn(host) || !transactions.isLive(host)))
                        .forEach(host -> recordKilled(task, host));
            }
        }
    }

    /** What one replica has done to a shared table is done for all of them, however late the KILL came. */
    private boolean recordKilled(DdlTask task, Host host) {
        boolean done = SharedTableRules.isDone(new DdlTaskStatement(task).parse(), task, contextOf(host, task));
        return record(
                task, List.of(host), done ? DdlTask.Result.SUCCESS : new DdlTask.Result(QUERY_WAS_CANCELLED, KILLED));
    }

    private QueryContext contextOf(Host host, DdlTask task) {
        return environment.context(transactions.latest().as(host.id()), task.database(), QuerySettings.defaults());
    }

    public void runDue() {
        Snapshot snapshot = transactions.latest();
        if (snapshot.tasks().isEmpty() || !transactions.outage().isZero()) {
            return;
        }
        List<Host> hosts = snapshot.hosts();
        boolean actsForAbsentHosts =
                hosts.stream().filter(transactions::isLive).limit(1).anyMatch(snapshot.host()::equals);
        for (Host host : hosts) {
            boolean due = host.id().equals(snapshot.hostId())
                    || (actsForAbsentHosts && host.furnished() && !transactions.isLive(host));
            while (due && !stopped) {
                due = next(host).map(task -> run(task, host)).orElse(false);
            }
        }
        if (actsForAbsentHosts) {
            forgetOldTasks();
        }
    }

    private Optional<DdlTask> next(Host host) {
        return transactions.latest().tasks().stream()
                .filter(task -> task.awaits(host.id()))
                .min(Comparator.comparingLong(DdlTask::number))
                .filter(task -> !task.id().equals(leftToHosts.get(host.id())));
    }

    /** Returns whether it got anywhere. */
    private boolean run(DdlTask task, Host host) {
        for (int attempt = 1; ; attempt++) {
            try {
                return attemptAsJob(task, host);
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
                ErrorCode code = e instanceof PenstockException known ? known.errorCode() : LOGICAL_ERROR;
                Optional<DdlTask> killed =
                        transactions.known().get(StoreKey.of(task)).filter(DdlTask::killed);
                if (killed.isPresent() && !stopped) {
                    return recordKilled(killed.get(), host);
                }
                if (stopped || FailureKind.of(e) == FailureKind.INTERRUPTED) {
                    throw e;
                }
                if (code == NO_REPLICA_HAS_PART && !isOwn(host)) {
                    leftToHosts.put(host.id(), task.id());
                    return false;
                }
                transactions.settle();
                // Another replica may have run it meanwhile, which is then why it failed here.
                if (!latest(task).orElse(task).tables().equals(task.tables())) {
                    return true;
                }
                if (FailureKind.of(e) != FailureKind.TRANSIENT || attempt == MAXIMUM_ATTEMPTS) {
                    LOG.debug("A statement failed ON CLUSTER", e);
                    String error = e instanceof PenstockException failure ? failure.getMessage() : e.toString();
                    return record(task, failing(task, host), new DdlTask.Result(code, error));
                }
            }
        }
    }

    /** A failure on a shared table is one for all its replicas. Otherwise the next might do what the client was told had failed. */
    private List<Host> failing(DdlTask task, Host host) {
        QueryContext context = contextOf(host, task);
        return SharedTableRules.table(new DdlTaskStatement(task).parse(), context)
                .map(table -> context.snapshot().hosts(table.id()))
                .orElse(List.of(host));
    }

    private Optional<DdlTask> latest(DdlTask task) {
        return transactions.latest().get(StoreKey.of(task));
    }

    private boolean attemptAsJob(DdlTask task, Host host) {
        QueryJob job = new DdlTaskStatement(task).newJob();
        running = job;
        try {
            return attempt(task, host, job);
        } finally {
            running = null;
        }
    }

    private boolean attempt(DdlTask task, Host host, QueryJob job) {
        Settings given = new DdlTaskStatement(task).settings();
        Statement statement =
                new DdlTaskStatement(task).parse(environment.context(transactions.latest(), task.database(), given));
        QueryEnvironment ddlTask = environment
                .serving(job)
                .on(new DdlTaskContext(
                        task.id(), host.id(), transaction -> conclude(task, statement, host, job, transaction)));
        try (Snapshots.Pin pin = transactions.pin()) {
            QueryContext context = ddlTask.context(pin.snapshot(), task.database(), given);
            DdlTask current = pin.snapshot().get(StoreKey.of(task)).orElse(task);
            requireNotKilled(current);
            Optional<Table> shared = SharedTableRules.table(statement, context);
            if (!current.awaits(host.id()) || SharedTableRules.isDone(statement, current, context)) {
                return record(task, List.of(host), DdlTask.Result.SUCCESS);
            }
            if (shared.filter(table -> isForAnother(table, current, host)).isPresent()
                    || SharedTableRules.joined(statement, current, context)
                            .anyMatch(table -> mayStillBeDropped(table, current))
                    || ClusterPopulation.of(statement, task, context)
                            .filter(ClusterPopulation::awaitsEarlierTasks)
                            .isPresent()) {
                return false;
            }
            if (isOwn(host)
                    || statement instanceof DdlStatement
                    || statement instanceof Alter
                    || statement instanceof Truncate) {
                DdlTask.Origin origin = task.originOrDefault();
                AccessContext sender =
                        AccessContext.of(context.accessCatalog().principal(origin.sender(), origin.roles()));
                commands.accept(
                        SharedTableRules.joining(statement, current, context),
                        SharedTableRules.withDormantSource(statement, context).as(sender));
            } else if (statement instanceof Optimize) {
                return false;
            }
            // Some statements make no commit of their own, and for a node that is down those have nothing to do.
            if (latest(task).filter(later -> later.awaits(host.id())).isPresent()) {
                ddlTask.transactions().commitOrFail(transaction -> {});
            }
            return true;
        }
    }

    /** A CREATE must not join a table, and its old rows, that some node has yet to drop. */
    private boolean mayStillBeDropped(Table table, DdlTask task) {
        Snapshot snapshot = transactions.latest();
        return !task.tables().contains(table.id())
                && snapshot.tasks().stream()
                        .filter(earlier -> earlier.number() < task.number())
                        .anyMatch(earlier -> snapshot.hosts(table.id()).stream()
                                .map(Host::id)
                                .anyMatch(earlier::awaits));
    }

    private boolean isOwn(Host host) {
        return host.id().equals(transactions.latest().hostId());
    }

    /** The replicas of a table take their turns in order, so that the work is not done several times in vain. */
    private boolean isForAnother(Table table, DdlTask task, Host host) {
        return transactions.latest().hosts(table.id()).stream()
                .filter(replica -> task.awaits(replica.id()) && transactions.isLive(replica))
                .limit(1)
                .anyMatch(first -> !first.id().equals(host.id()));
    }

    private static void requireNotKilled(DdlTask task) {
        if (task.killed()) {
            throw new PenstockException(QUERY_WAS_CANCELLED, KILLED);
        }
    }

    private void conclude(DdlTask task, Statement statement, Host host, QueryJob job, Transaction transaction) {
        transaction.snapshot().get(StoreKey.of(task)).ifPresent(DdlWorker::requireNotKilled);
        // A new node is copying a peer's definitions, which must stand still meanwhile.
        if (transaction.snapshot().hosts().stream()
                .anyMatch(other -> !other.furnished() && transactions.isLive(other))) {
            transaction.postpone();
        }
        DdlTask current = transaction
                .snapshot()
                .get(StoreKey.of(task))
                .filter(found -> found.awaits(host.id()))
                .orElseThrow(Committer::changedMeanwhile);
        QueryContext context = environment
                .serving(job)
                .context(transaction.snapshot(), task.database(), new DdlTaskStatement(task).settings());
        if (SharedTableRules.isDone(statement, current, context)) {
            throw Committer.changedMeanwhile();
        }
        List<UUID> done = Stream.concat(
                        SharedTableRules.table(statement, context).stream(),
                        SharedTableRules.created(statement, context))
                .map(context.storages()::storageId)
                .toList();
        Instant now = environment.clock().instant();
        transaction.put(StoreKey.of(task), current.with(host.id(), DdlTask.Result.SUCCESS, done, now));
        done.forEach(inner -> ClusterPopulation.of(statement, task, context)
                .ifPresent(view -> view.createOnReplicas(inner, transaction)));
    }

    private boolean record(DdlTask task, List<Host> hosts, DdlTask.Result result) {
        StoreKey<DdlTask> key = StoreKey.of(task);
        transactions.commitOrFail(transaction -> {
            Instant now = environment.clock().instant();
            for (Host host : hosts) {
                transaction
                        .snapshot()
                        .get(key)
                        .filter(current -> current.awaits(host.id())
                                && (result.code() == null || current.tables().equals(task.tables())))
                        .ifPresent(current -> transaction.put(key, current.with(host.id(), result, List.of(), now)));
            }
        });
        return true;
    }

    private void forgetOldTasks() {
        long limit = environment.clock().instant().minus(KEPT_FOR).toEpochMilli();
        List<DdlTask> old = transactions.latest().tasks().stream()
                .filter(task -> task.isFinished() && task.changedMillis() < limit)
                .limit(1000)
                .toList();
        if (!old.isEmpty()) {
            transactions.commit(transaction -> old.forEach(task -> transaction.remove(StoreKey.of(task))));
        }
    }
}
