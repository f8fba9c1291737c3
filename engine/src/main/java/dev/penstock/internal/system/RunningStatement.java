package dev.penstock.internal.system;

import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Task;
import dev.penstock.internal.cluster.TaskStatement;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.syntax.Alteration;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.TableName;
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
public record RunningStatement(Job job, Duration elapsed, boolean isCancelled) {
    /** The oldest first. */
    public static List<RunningStatement> all(Jobs jobs, Snapshot snapshot, Instant now) {
        Map<Object, RunningStatement> found = new LinkedHashMap<>();
        // The job that works on a task comes after the one that waits for it, and takes its place.
        jobs.all()
                .forEach(job -> found.put(
                        job.task().isPresent() ? job.task().get() : job,
                        new RunningStatement(job, job.elapsed(), job.isCancelled())));
        for (Task task : snapshot.below(Key.TASKS).values()) {
            if (!task.isFinished()) {
                RunningStatement local = found.get(task.id());
                Instant sent = Instant.ofEpochMilli(task.originOrDefault().millis());
                found.put(
                        task.id(),
                        new RunningStatement(
                                local == null ? describing(task) : local.job(),
                                Duration.between(sent, now),
                                task.killed()));
            }
        }
        return found.values().stream()
                .sorted(Comparator.comparing(RunningStatement::elapsed).reversed())
                .toList();
    }

    private static Job describing(Task task) {
        TaskStatement statement = new TaskStatement(task);
        Job job = statement.newJob();
        target(statement.parse(), task.database()).ifPresent(job::mutates);
        return job;
    }

    /** Present for a statement that may rewrite a table's rows. */
    public static Optional<Job.Target> target(Statement statement, String currentDatabase) {
        if (statement instanceof Statement.Alter alter
                && alter.commands().stream().anyMatch(RunningStatement::mutates)) {
            TableName name = alter.table().in(currentDatabase);
            return Optional.of(new Job.Target(name.requireDatabase(), name.table()));
        }
        return Optional.empty();
    }

    private static boolean mutates(Alteration command) {
        return command instanceof Alteration.OfRows
                || command instanceof Alteration.ModifyColumn
                || command instanceof Alteration.ModifyTtl;
    }
}
