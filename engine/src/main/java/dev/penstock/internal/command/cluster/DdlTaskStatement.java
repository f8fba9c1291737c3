package dev.penstock.internal.command.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.Caller;
import dev.penstock.spi.ClientConnection;

/** A task's statement, as the client sent it. */
public record DdlTaskStatement(DdlTask task) {
    public Settings settings() {
        return QuerySettings.defaults().with(task.settings());
    }

    public Statement parse() {
        return Parser.statement(new Bytes(bytes()), false, QuerySettings.parameters(settings()))
                .statement();
    }

    /** As it is run: with the functions of users expanded. */
    Statement parse(QueryContext context) {
        return context.withFunctionsExpanded(parse(), bytes());
    }

    /** A job under the sender's name, query id and limits. */
    public QueryJob newJob() {
        DdlTask.Origin origin = task.originOrDefault();
        QueryJob job = new QueryJob(
                new Caller(origin.sender(), origin.queryId(), ClientConnection.LOCAL),
                () -> SecretMasking.hideIn(new String(bytes(), UTF_8).strip()),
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
