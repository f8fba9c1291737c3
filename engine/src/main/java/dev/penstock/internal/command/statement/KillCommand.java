package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.ACCESS_DENIED;
import static dev.penstock.spi.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.command.system.MutationsTable;
import dev.penstock.internal.command.system.ProcessesTable;
import dev.penstock.internal.command.system.RunningStatement;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement.KillQuery;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.User;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** KILL QUERY and KILL MUTATION. A statement that was given ON CLUSTER is killed in the store, and so on every node. */
record KillCommand(KillQuery kill, RunningQueries jobs, QueryContext context) {
    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final List<String> QUERY_COLUMNS = List.of("kill_status", "query_id", "user", "query");
    private static final List<String> MUTATION_COLUMNS =
            List.of("kill_status", "database", "table", "mutation_id", "command");

    /** Returns the statement's result. */
    Plan run() {
        List<QueryJob> victims = victims();
        if (kill.mode() != KillQuery.Mode.TEST) {
            cancel(victims.stream().filter(job -> job.task().isEmpty()).toList());
            // A task is killed before its jobs are, or its node would take their end for an outage and begin again.
            killTasks(victims);
            cancel(localJobs(victims));
            // A victim may have entered its task just before it was cancelled.
            killTasks(victims);
        }
        while (kill.mode() == KillQuery.Mode.SYNC && !haveEnded(victims)) {
            context.job().pause(PAUSE);
        }
        return ReadPlanner.texts(
                kill.ofMutations() ? MUTATION_COLUMNS : QUERY_COLUMNS,
                victims.stream().map(this::row));
    }

    private List<QueryJob> victims() {
        Identifier id = Identifier.of(kill.ofMutations() ? "mutation_id" : "query_id");
        TableName table = kill.ofMutations() ? MutationsTable.NAME : ProcessesTable.NAME;
        Select select =
                Select.of(List.of(id), new NamedSource(table, null, false, SourcePosition.NOWHERE), kill.where());
        Plan matching = new ReadPlanner(context).plan(new SelectStatement(select));
        Block block = context.executor().collect(matching);
        Set<String> matched = IntStream.range(0, block.rowCount())
                .mapToObj(row -> String.valueOf(block.column(0).get(row)))
                .collect(Collectors.toSet());
        Snapshot latest = context.transactions().latest();
        List<QueryJob> victims = RunningStatement.all(jobs, latest, context.now()).stream()
                .map(RunningStatement::job)
                .filter(job ->
                        job != context.job() && matched.contains(job.caller().queryId()))
                .filter(job -> !kill.ofMutations() || job.target().isPresent())
                .toList();
        User user = context.caller().user();
        if (user.readOnly()
                && !victims.stream().allMatch(job -> job.caller().user().equals(user))) {
            throw new PenstockException(
                    ACCESS_DENIED,
                    "A read-only user can kill only its own statements. Add user = currentUser() to the condition");
        }
        if (!victims.stream().allMatch(job -> job.caller().user().id().equals(user.id()))) {
            context.access().holder().require(Grant.of(Privilege.KILL_QUERY));
        }
        return victims;
    }

    /** A task may have two here: one that waits for all nodes, and one that does this node's share. */
    private List<QueryJob> localJobs(List<QueryJob> victims) {
        Set<UUID> tasks = victims.stream().flatMap(job -> job.task().stream()).collect(Collectors.toSet());
        return jobs.all().stream()
                .filter(job -> victims.contains(job)
                        || job.task().filter(tasks::contains).isPresent())
                .toList();
    }

    private void cancel(List<QueryJob> cancelled) {
        String reason = "The query was cancelled by KILL " + (kill.ofMutations() ? "MUTATION" : "QUERY");
        cancelled.forEach(job -> job.cancel(QUERY_WAS_CANCELLED, reason));
    }

    private void killTasks(List<QueryJob> victims) {
        if (victims.stream().anyMatch(job -> job.task().isPresent())) {
            context.transactions()
                    .commitOrFail(transaction -> tasks(victims, transaction.snapshot())
                            .filter(task -> !task.killed())
                            .forEach(task -> transaction.put(StoreKey.of(task), task.asKilled())));
        }
    }

    /** A node reports on a killed task only once it has stopped working on it. */
    private boolean haveEnded(List<QueryJob> victims) {
        return localJobs(victims).isEmpty()
                && tasks(victims, context.transactions().latest()).findAny().isEmpty();
    }

    /** Those that are unfinished. */
    private static Stream<DdlTask> tasks(List<QueryJob> victims, Snapshot snapshot) {
        return victims.stream()
                .flatMap(job -> job.task().flatMap(id -> snapshot.get(StoreKey.TASKS.child(id))).stream())
                .filter(task -> !task.isFinished());
    }

    private Stream<String> row(QueryJob job) {
        String status = switch (kill.mode()) {
            case ASYNC -> "waiting";
            case SYNC -> "finished";
            case TEST -> "unknown_status";
        };
        String id = job.caller().queryId();
        return job.target()
                .filter(unused -> kill.ofMutations())
                .map(target -> Stream.of(status, target.database(), target.table(), id, job.text()))
                .orElseGet(() -> Stream.of(status, id, job.caller().user().name(), job.text()));
    }
}
