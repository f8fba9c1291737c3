package dev.penstock.internal.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.catalog.Task;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.govern.Caller;
import dev.penstock.internal.govern.Client;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.govern.User;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.print.Secrets;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Statement;

/** A task's statement, as the client sent it. */
public record TaskStatement(Task task) {
    public Settings settings() {
        return QuerySettings.defaults().with(task.settings());
    }

    public Statement parse() {
        return Parser.statement(new Bytes(bytes()), false, QuerySettings.parameters(settings()))
                .statement();
    }

    /** A job under the sender's name, query id and limits. */
    public Job newJob() {
        Task.Origin origin = task.originOrDefault();
        Job job = new Job(
                new Caller(new User(origin.user(), false), origin.queryId(), Client.LOCAL),
                () -> Secrets.hideIn(new String(bytes(), UTF_8).strip()),
                task.database(),
                settings(),
                false);
        job.belongsTo(task.id());
        // The snapshot that holds the task holds all that was committed before the statement was sent.
        job.markCaughtUp();
        return job;
    }

    private byte[] bytes() {
        return task.statement().getBytes(ISO_8859_1);
    }
}
