package dev.penstock.internal.command.system;

import dev.penstock.internal.command.cluster.DdlTaskStatement;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A statement that has not ended. One that was given ON CLUSTER counts on every node until all of them have run it, so
 * that it can be seen and killed through any.
 *
 * @param job its work on this node. Where there is none, an idle job that only describes it
 */
public record RunningStatement(QueryJob job, Duration elapsed, boolean isCancelled) {
    /** The oldest first. */
    public static List<RunningStatement> all(RunningQueries jobs, Snapshot snapshot, Instant now) {
        Map<Object, RunningStatement> found = new LinkedHashMap<>();
        // The job that works on a task comes after the one that waits for it, and takes its place.
        for (QueryJob job : jobs.all()) {
            Object key = job.task().isPresent() ? job.task().get() : job;
            found.put(key, new RunningStatement(job, job.elapsed(), job.isCancelled()));
        }
        for (DdlTask task : snapshot.tasks()) {
            if (!task.isFinished()) {
                RunningStatement local = found.get(task.id());
                Instant sent = Instant.ofEpochMilli(task.originOrDefault().millis());
                QueryJob job = local == null ? describing(task) : local.job();
                found.put(task.id(), new RunningStatement(job, Duration.between(sent, now), task.killed()));
            }
        }
        return found.values().stream()
                .sorted(Comparator.comparing(RunningStatement::elapsed).reversed())
                .toList();
    }

    private static QueryJob describing(DdlTask task) {
        DdlTaskStatement statement = new DdlTaskStatement(task);
        QueryJob job = statement.newJob();
        target(statement.parse(), task.database()).ifPresent(job::mutates);
        return job;
    }

    /** Present for a statement that may rewrite a table's rows. */
    public static Optional<QueryJob.Target> target(Statement statement, String currentDatabase) {
        if (statement instanceof Statement.Alter alter
                && alter.commands().stream().anyMatch(RunningStatement::mutates)) {
            TableName name = alter.table().in(currentDatabase);
            return Optional.of(new QueryJob.Target(name.requireDatabase(), name.table()));
        }
        return Optional.empty();
    }

    private static boolean mutates(Alteration command) {
        return command instanceof Alteration.MutationCommand
                || command instanceof Alteration.ModifyColumn
                || command instanceof Alteration.ModifyTtl;
    }
}
