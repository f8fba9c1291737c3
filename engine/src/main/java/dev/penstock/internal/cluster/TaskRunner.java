package dev.penstock.internal.cluster;

import static dev.penstock.internal.error.ErrorCode.LOGICAL_ERROR;
import static dev.penstock.internal.error.ErrorCode.NO_REPLICA_HAS_PART;
import static dev.penstock.internal.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.internal.catalog.Host;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.catalog.Task;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.commit.Transaction;
import dev.penstock.internal.error.ErrorCode;
import dev.penstock.internal.error.FailureKind;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.node.Errand;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.node.QueryEnvironment;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.Statement.Alter;
import dev.penstock.internal.syntax.Statement.Defining;
import dev.penstock.internal.syntax.Statement.Optimize;
import dev.penstock.internal.syntax.Statement.Truncate;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs this node's share of the statements that were given ON CLUSTER. The first live node also does that of the nodes
 * that are down, as far as it needs none of their files, since their catalogs are in the store. One thread runs
 * the tasks, and another may end those that are killed.
 */
public final class TaskRunner {
    private static final Logger LOG = LoggerFactory.getLogger(TaskRunner.class);
    private static final Duration KEPT_FOR = Duration.ofMinutes(1);
    private static final int MAXIMUM_ATTEMPTS = 5;
    private static final String KILLED = "The statement was cancelled by KILL";

    private final QueryEnvironment environment;
    private final BiConsumer<Statement, QueryContext> commands;

    /** For each node that is down, the task that only it can run. */
    private final Map<UUID, UUID> leftToHosts = new HashMap<>();

    private volatile boolean stopped;

    /** Set before a task is read for the last time, so that whoever sees the task killed also sees its job. */
    private volatile @Nullable Job running;

    public TaskRunner(QueryEnvironment environment, BiConsumer<Statement, QueryContext> commands) {
        this.environment = environment;
        this.commands = commands;
    }

    /** A statement that fails from now on does so because the node is closing, and is left for the next start. */
    public void stop() {
        stopped = true;
    }

    /** Cancels the work on killed tasks, and reports those that wait for their turn as cancelled. */
    public void endKilled() {
        Snapshot snapshot = environment.transactions().latest();
        for (Task task : snapshot.below(Key.TASKS).values()) {
            if (!task.killed()) {
                continue;
            }
            Job job = running;
            if (job != null && job.task().equals(Optional.of(task.id()))) {
                job.cancel(QUERY_WAS_CANCELLED, KILLED);
            } else {
                snapshot.hosts().stream()
                        .filter(host -> task.awaits(host.id())
                                && (isOwn(host) || !environment.transactions().isLive(host)))
                        .forEach(host -> recordKilled(task, host));
            }
        }
    }

    /** What one replica has done to a shared table is done for all of them, however late the KILL came. */
    private boolean recordKilled(Task task, Host host) {
        QueryContext context = environment.context(
                environment.transactions().latest().as(host.id()), task.database(), QuerySettings.defaults());
        boolean done = SharedWork.table(new TaskStatement(task).parse(), context)
                .map(context.storages()::storageId)
                .filter(task.tables()::contains)
                .isPresent();
        return record(task, List.of(host), done ? Task.Result.SUCCESS : new Task.Result(QUERY_WAS_CANCELLED, KILLED));
    }

    public void runDue() {
        Snapshot snapshot = environment.transactions().latest();
        if (snapshot.below(Key.TASKS).isEmpty()
                || !environment.transactions().outage().isZero()) {
            return;
        }
        List<Host> hosts = snapshot.hosts();
        boolean standsIn = hosts.stream()
                .filter(environment.transactions()::isLive)
                .limit(1)
                .anyMatch(snapshot.host()::equals);
        for (Host host : hosts) {
            boolean due = host.id().equals(snapshot.hostId())
                    || (standsIn
                            && host.furnished()
                            && !environment.transactions().isLive(host));
            while (due && !stopped) {
                due = next(host).map(task -> run(task, host)).orElse(false);
            }
        }
        if (standsIn) {
            forgetOldTasks();
        }
    }

    private Optional<Task> next(Host host) {
        return environment.transactions().latest().below(Key.TASKS).values().stream()
                .filter(task -> task.awaits(host.id()))
                .min(Comparator.comparingLong(Task::number))
                .filter(task -> !task.id().equals(leftToHosts.get(host.id())));
    }

    /** Returns whether it got anywhere. */
    private boolean run(Task task, Host host) {
        for (int attempt = 1; ; attempt++) {
            try {
                return attemptAsJob(task, host);
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
                ErrorCode code = e instanceof PenstockException known ? known.code() : LOGICAL_ERROR;
                Optional<Task> killed =
                        environment.transactions().known().get(Key.of(task)).filter(Task::killed);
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
                environment.transactions().settle();
                // Another replica may have run it meanwhile, which is then why it failed here.
                boolean overtaken = !environment
                        .transactions()
                        .latest()
                        .get(Key.of(task))
                        .map(Task::tables)
                        .orElse(task.tables())
                        .equals(task.tables());
                if (overtaken) {
                    return true;
                }
                if (FailureKind.of(e) != FailureKind.TRANSIENT || attempt == MAXIMUM_ATTEMPTS) {
                    LOG.debug("A statement failed ON CLUSTER", e);
                    return record(
                            task,
                            failing(task, host),
                            new Task.Result(
                                    code,
                                    e instanceof PenstockException failure ? failure.getMessage() : e.toString()));
                }
            }
        }
    }

    /** A failure on a shared table is one for all its replicas. Otherwise the next might do what the client was told had failed. */
    private List<Host> failing(Task task, Host host) {
        Snapshot snapshot = environment.transactions().latest().as(host.id());
        return SharedWork.table(
                        new TaskStatement(task).parse(),
                        environment.context(snapshot, task.database(), QuerySettings.defaults()))
                .map(table -> snapshot.hosts(table.id()))
                .orElse(List.of(host));
    }

    private boolean attemptAsJob(Task task, Host host) {
        Job job = new TaskStatement(task).newJob();
        running = job;
        try {
            return attempt(task, host, job);
        } finally {
            running = null;
        }
    }

    private boolean attempt(Task task, Host host, Job job) {
        Settings given = new TaskStatement(task).settings();
        Statement statement = new TaskStatement(task).parse();
        QueryEnvironment errand = environment
                .serving(job)
                .on(new Errand(task.id(), host.id(), transaction -> conclude(task, statement, host, job, transaction)));
        try (Snapshots.Pin pin = environment.transactions().pin()) {
            QueryContext context = errand.context(pin.snapshot(), task.database(), given);
            Task current = pin.snapshot().get(Key.of(task)).orElse(task);
            requireNotKilled(current);
            Optional<Table> shared = SharedWork.table(statement, context);
            if (!current.awaits(host.id())
                    || shared.filter(table ->
                                    current.tables().contains(context.storages().storageId(table)))
                            .isPresent()) {
                return record(task, List.of(host), Task.Result.SUCCESS);
            }
            if (shared.filter(table -> isForAnother(table, current, host)).isPresent()
                    || SharedWork.joined(statement, current, context)
                            .filter(table -> mayStillBeDropped(table, current))
                            .isPresent()
                    || PopulatedView.of(statement, task, context)
                            .filter(PopulatedView::awaitsEarlierTasks)
                            .isPresent()) {
                return false;
            }
            if (isOwn(host)
                    || statement instanceof Defining
                    || statement instanceof Alter
                    || statement instanceof Truncate) {
                commands.accept(
                        SharedWork.joining(statement, current, context),
                        SharedWork.withDormantSource(statement, context));
            } else if (statement instanceof Optimize) {
                return false;
            }
            // Some statements make no commit of their own, and for a node that is down those have nothing to do.
            if (environment
                    .transactions()
                    .latest()
                    .get(Key.of(task))
                    .filter(later -> later.awaits(host.id()))
                    .isPresent()) {
                Committer.require(errand.transactions().commit(transaction -> {}));
            }
            return true;
        }
    }

    /** A CREATE must not join a table, and its old rows, that some node has yet to drop. */
    private boolean mayStillBeDropped(Table table, Task task) {
        Snapshot snapshot = environment.transactions().latest();
        return !task.tables().contains(table.id())
                && snapshot.below(Key.TASKS).values().stream()
                        .filter(earlier -> earlier.number() < task.number())
                        .anyMatch(earlier -> snapshot.hosts(table.id()).stream()
                                .map(Host::id)
                                .anyMatch(earlier::awaits));
    }

    private boolean isOwn(Host host) {
        return host.id().equals(environment.transactions().latest().hostId());
    }

    /** The replicas of a table take their turns in order, so that the work is not done several times in vain. */
    private boolean isForAnother(Table table, Task task, Host host) {
        return environment.transactions().latest().hosts(table.id()).stream()
                .filter(replica ->
                        task.awaits(replica.id()) && environment.transactions().isLive(replica))
                .limit(1)
                .anyMatch(first -> !first.id().equals(host.id()));
    }

    private static void requireNotKilled(Task task) {
        if (task.killed()) {
            throw new PenstockException(QUERY_WAS_CANCELLED, KILLED);
        }
    }

    private void conclude(Task task, Statement statement, Host host, Job job, Transaction transaction) {
        transaction.snapshot().get(Key.of(task)).ifPresent(TaskRunner::requireNotKilled);
        // A new node is copying a peer's definitions, which must stand still meanwhile.
        if (transaction.snapshot().hosts().stream()
                .anyMatch(other ->
                        !other.furnished() && environment.transactions().isLive(other))) {
            transaction.postpone();
        }
        Task current = transaction
                .snapshot()
                .get(Key.of(task))
                .filter(found -> found.awaits(host.id()))
                .orElseThrow(Committer::changedMeanwhile);
        QueryContext context = environment
                .serving(job)
                .context(transaction.snapshot(), task.database(), new TaskStatement(task).settings());
        if (SharedWork.table(statement, context)
                .map(context.storages()::storageId)
                .filter(current.tables()::contains)
                .isPresent()) {
            throw Committer.changedMeanwhile();
        }
        Optional<UUID> done = SharedWork.table(statement, context)
                .or(() -> SharedWork.created(statement, context))
                .map(context.storages()::storageId);
        transaction.put(
                Key.of(task),
                current.with(
                        host.id(),
                        Task.Result.SUCCESS,
                        done,
                        environment.clock().instant()));
        done.ifPresent(inner -> PopulatedView.of(statement, task, context)
                .ifPresent(view -> view.createOnReplicas(inner, transaction)));
    }

    private boolean record(Task task, List<Host> hosts, Task.Result result) {
        Committer.require(environment
                .transactions()
                .commit(transaction -> hosts.forEach(host -> transaction
                        .snapshot()
                        .get(Key.of(task))
                        .filter(current -> current.awaits(host.id())
                                && (result.code() == null || current.tables().equals(task.tables())))
                        .ifPresent(current -> transaction.put(
                                Key.of(task),
                                current.with(
                                        host.id(),
                                        result,
                                        Optional.empty(),
                                        environment.clock().instant()))))));
        return true;
    }

    private void forgetOldTasks() {
        long limit = environment.clock().instant().minus(KEPT_FOR).toEpochMilli();
        List<Task> old = environment.transactions().latest().below(Key.TASKS).values().stream()
                .filter(task -> task.isFinished() && task.changedMillis() < limit)
                .limit(1000)
                .toList();
        if (!old.isEmpty()) {
            environment.transactions().commit(transaction -> old.forEach(task -> transaction.remove(Key.of(task))));
        }
    }
}
