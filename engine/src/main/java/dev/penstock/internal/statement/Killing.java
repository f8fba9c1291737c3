package dev.penstock.internal.statement;

import static dev.penstock.internal.error.ErrorCode.ACCESS_DENIED;
import static dev.penstock.internal.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Task;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.commit.Committer;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.govern.User;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.syntax.Source.NamedSource;
import dev.penstock.internal.syntax.Statement.KillQuery;
import dev.penstock.internal.syntax.Statement.SelectStatement;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.system.RunningStatement;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.SimpleType;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** KILL QUERY and KILL MUTATION. A statement that was given ON CLUSTER is killed in the store, and so on every node. */
record Killing(KillQuery kill, Jobs jobs, QueryContext context) {
    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final List<Field> QUERY_FIELDS = fields("kill_status", "query_id", "user", "query");
    private static final List<Field> MUTATION_FIELDS =
            fields("kill_status", "database", "table", "mutation_id", "command");

    private static List<Field> fields(String... names) {
        return Stream.of(names).map(name -> new Field(name, SimpleType.STRING)).toList();
    }

    /** Returns the statement's result. */
    Plan run() {
        List<Job> victims = victims();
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
        List<Field> fields = kill.ofMutations() ? MUTATION_FIELDS : QUERY_FIELDS;
        return Plan.scanning(
                fields, Block.ofRows(fields, victims.stream().map(this::row).toList()));
    }

    private List<Job> victims() {
        Identifier id = new Identifier(List.of(kill.ofMutations() ? "mutation_id" : "query_id"), Place.NOWHERE);
        TableName table = new TableName(Database.SYSTEM, kill.ofMutations() ? "mutations" : "processes");
        Select select = Select.of(id, new NamedSource(table, null, false, Place.NOWHERE), kill.where());
        Plan matching = new Readings(context).plan(new SelectStatement(select));
        Block block = context.executor().collect(matching);
        Set<String> matched = IntStream.range(0, block.rowCount())
                .mapToObj(row -> String.valueOf(block.column(0).get(row)))
                .collect(Collectors.toSet());
        List<Job> victims = RunningStatement.all(jobs, context.transactions().latest(), context.now()).stream()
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
        return victims;
    }

    /** A task may have two here: one that waits for all nodes, and one that does this node's share. */
    private List<Job> localJobs(List<Job> victims) {
        Set<UUID> tasks = victims.stream().flatMap(job -> job.task().stream()).collect(Collectors.toSet());
        return jobs.all().stream()
                .filter(job -> victims.contains(job)
                        || job.task().filter(tasks::contains).isPresent())
                .toList();
    }

    private void cancel(List<Job> cancelled) {
        String reason = "The query was cancelled by KILL " + (kill.ofMutations() ? "MUTATION" : "QUERY");
        cancelled.forEach(job -> job.cancel(QUERY_WAS_CANCELLED, reason));
    }

    private void killTasks(List<Job> victims) {
        if (victims.stream().anyMatch(job -> job.task().isPresent())) {
            Committer.require(context.transactions()
                    .commit(transaction -> tasks(victims, transaction.snapshot())
                            .filter(task -> !task.killed())
                            .forEach(task -> transaction.put(Key.of(task), task.asKilled()))));
        }
    }

    /** A node reports on a killed task only once it has stopped working on it. */
    private boolean haveEnded(List<Job> victims) {
        return localJobs(victims).isEmpty()
                && tasks(victims, context.transactions().latest()).findAny().isEmpty();
    }

    /** Those that are unfinished. */
    private static Stream<Task> tasks(List<Job> victims, Snapshot snapshot) {
        return victims.stream()
                .flatMap(job -> job.task().flatMap(id -> snapshot.get(Key.TASKS.child(id))).stream())
                .filter(task -> !task.isFinished());
    }

    private List<Bytes> row(Job job) {
        String status = switch (kill.mode()) {
            case ASYNC -> "waiting";
            case SYNC -> "finished";
            case TEST -> "unknown_status";
        };
        String id = job.caller().queryId();
        return job.target()
                .filter(unused -> kill.ofMutations())
                .map(target -> Stream.of(status, target.database(), target.table(), id, job.text()))
                .orElseGet(() -> Stream.of(status, id, job.caller().user().name(), job.text()))
                .map(Bytes::of)
                .toList();
    }
}
