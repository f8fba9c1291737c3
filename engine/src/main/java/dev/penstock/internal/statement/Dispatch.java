package dev.penstock.internal.statement;

import dev.penstock.internal.backup.Backups;
import dev.penstock.internal.cluster.Submission;
import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.replica.Copies;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Parsed;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.Statement.InsertData;
import dev.penstock.internal.syntax.Statement.InsertSelect;
import dev.penstock.internal.syntax.Statement.Reading;
import dev.penstock.internal.syntax.Statement.SetSettings;
import dev.penstock.internal.syntax.Statement.Use;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Hands an admitted statement to what runs its kind. */
public record Dispatch(Commands commands, Backups backups, StatementFormats formats, Jobs jobs, Copies copies) {
    void run(Parsed parsed, byte[] head, Session session, Request request, Reply reply, QueryContext context)
            throws IOException {
        Statement statement = parsed.statement();
        Settings settings = context.settings();
        Readings readings = new Readings(context);
        if (request.database() != null) {
            readings.requireDatabase(request.database());
        }
        UnsealedSecrets.refuse(parsed, head, context);
        // An unknown format is refused before any work is done.
        Supplier<Results> results = () -> new Results(
                formats.output(Objects.requireNonNullElse(parsed.format(), request.defaultFormat()), context.job()),
                context,
                reply);
        if (statement instanceof Statement.KillQuery kill) {
            results.get().writeReport(new Killing(kill, jobs, context).run());
        } else if (statement instanceof Reading reading) {
            Plan plan = readings.plan(reading);
            results.get().write(plan, readings.totals(reading));
        } else if (statement instanceof Statement.Backup || statement instanceof Statement.Restore) {
            results.get().writeReport(backups.run(statement, context));
        } else if (parsed.cluster() != null) {
            runOnCluster(parsed.cluster(), head, results.get(), context);
        } else if (statement instanceof InsertData insert) {
            try (Insertion insertion = Insertion.into(insert.table(), insert.columns(), context)) {
                insertion.addData(
                        formats.input(insert.format(), context.job()), data(head, insert.dataOffset(), request.text()));
                insertion.commit(reply);
            }
        } else if (statement instanceof InsertSelect insert) {
            try (Insertion insertion = Insertion.into(insert.table(), insert.columns(), context)) {
                insertion.addQuery(insert.query());
                insertion.commit(reply);
            }

        } else if (statement instanceof Use use) {
            session.use(readings.requireDatabase(use.database()));
        } else if (statement instanceof SetSettings set) {
            session.set(set.settings());
        } else {
            commands.run(statement, context);
            if (settings.get(QuerySettings.ALTER_SYNC) > 1 || settings.get(QuerySettings.MUTATIONS_SYNC) > 1) {
                copies.awaitPeers(context.transactions().latest());
            }
        }
    }

    private static void runOnCluster(String cluster, byte[] statement, Results results, QueryContext context)
            throws IOException {
        Submission submission = new Submission(context);
        Optional<Submission.Report> report = submission.await(submission.enter(cluster, statement));
        if (report.isPresent()) {
            results.writeReport(
                    Plan.scanning(report.get().fields(), report.get().rows()));
        }
    }

    /** The data starts after the blanks and the one line end that follow the statement. */
    private static InputStream data(byte[] head, int offset, InputStream rest) {
        int start = offset;
        while (start < head.length && (head[start] == ' ' || head[start] == '\t' || head[start] == '\r')) {
            start++;
        }
        if (start < head.length && head[start] == '\n') {
            start++;
        }
        return new SequenceInputStream(new ByteArrayInputStream(head, start, head.length - start), rest);
    }
}
