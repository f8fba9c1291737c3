package dev.penstock.internal.statement;

import static dev.penstock.internal.error.ErrorCode.KEEPER_EXCEPTION;
import static dev.penstock.internal.error.ErrorCode.TABLE_IS_READ_ONLY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.govern.QueryLimits;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.node.QueryEnvironment;
import dev.penstock.internal.node.StaleSnapshotException;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.print.Secrets;
import dev.penstock.internal.replica.PartReplacedException;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.Parsed;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.Source;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.Statement.InsertData;
import dev.penstock.internal.syntax.Statement.InsertSelect;
import dev.penstock.internal.syntax.Statement.Reading;
import dev.penstock.internal.syntax.Statement.SelectStatement;
import dev.penstock.internal.system.MutationsTable;
import dev.penstock.internal.system.ProcessesTable;
import dev.penstock.internal.system.RunningStatement;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/** Parses a request, decides whether it may run, and gives it a job and a snapshot. */
public final class Statements {
    /** How long a statement that changes something waits for the store to come back. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(20);

    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final int LONGEST_SHOWN_BYTES = 100_000;

    private final QueryEnvironment environment;
    private final Dispatch dispatch;

    private final Jobs jobs;

    public Statements(QueryEnvironment environment, Dispatch dispatch, Jobs jobs) {
        this.environment = environment;
        this.dispatch = dispatch;
        this.jobs = jobs;
    }

    public void execute(Session session, Request request, Reply reply) throws IOException {
        byte[] head = request.text().readNBytes(Parser.MAXIMUM_STATEMENT_BYTES);
        Settings given = session.settings().with(request.settings());
        Parsed parsed = Parser.statement(
                new Bytes(head), head.length == Parser.MAXIMUM_STATEMENT_BYTES, QuerySettings.parameters(given));
        Statement statement = parsed.statement();
        SettingsClause own = querySettings(statement).then(parsed.settings());
        Rights.require(request, statement, session.settings(), given, own);
        Settings settings = given.with(own.texts());
        // It would also hide rows from the views and the mutations that such a statement runs.
        if (Rights.changesTables(statement)
                && !settings.get(QuerySettings.TABLE_FILTERS).isEmpty()) {
            throw PenstockException.unsupported(
                    "Setting additional_table_filters in a statement that changes something");
        }
        int textBytes = statement instanceof InsertData insert ? insert.dataOffset() : head.length;
        Job job = new Job(
                request.caller(),
                () -> Secrets.hideIn(new String(head, 0, Math.min(textBytes, LONGEST_SHOWN_BYTES), UTF_8).strip()),
                session.database(request.database()),
                settings,
                statement instanceof Reading);
        RunningStatement.target(statement, job.database()).ifPresent(job::mutates);
        jobs.admit(job, sparePlaces(statement));
        try {
            if (Rights.changesTables(statement) || settings.get(QuerySettings.SEQUENTIAL_CONSISTENCY)) {
                awaitStore(job);
            }
            while (true) {
                try (Snapshots.Pin pin = environment.transactions().pin()) {
                    QueryContext context = environment.serving(job).context(pin.snapshot(), job.database(), settings);
                    dispatch.run(parsed, head, session, request, reply, context);
                    return;
                } catch (StaleSnapshotException e) {
                    awaitStore(job);
                } catch (PartReplacedException e) {
                    // A query finds its parts while it is planned, so nothing has been sent yet.
                    if (!(statement instanceof Reading)) {
                        throw e;
                    }
                    job.requireNotCancelled();
                }
            }
        } finally {
            jobs.remove(job);
            reply.setRead(job.read(), job.toRead());
        }
    }

    private static int sparePlaces(Statement statement) {
        if (statement instanceof Statement.KillQuery) {
            return QueryLimits.SPARE_PLACES;
        }
        boolean listsJobs = statement instanceof SelectStatement reading
                && reading.query() instanceof Select select
                && select.from() instanceof Source.NamedSource source
                && (source.name().equals(ProcessesTable.NAME) || source.name().equals(MutationsTable.NAME));
        return listsJobs ? QueryLimits.SPARE_PLACES / 2 : 0;
    }

    /** Afterwards this node sees all that any node has committed. */
    private void awaitStore(Job job) {
        Instant deadline = environment.clock().instant().plus(LONGEST_HOLD);
        while (true) {
            try {
                environment.transactions().settle();
                job.markCaughtUp();
                return;
            } catch (PenstockException e) {
                if (e.code() != KEEPER_EXCEPTION) {
                    throw e;
                }
                if (environment.clock().instant().isAfter(deadline)) {
                    throw new PenstockException(
                            TABLE_IS_READ_ONLY,
                            "The statement waited %d s, and changed nothing. %s"
                                    .formatted(LONGEST_HOLD.toSeconds(), e.getMessage()),
                            e);
                }
                job.pause(PAUSE);
            }
        }
    }

    /** The SETTINGS that end a query also govern how its result is written or stored. */
    private static SettingsClause querySettings(Statement statement) {
        Query query = statement instanceof SelectStatement select
                ? select.query()
                : statement instanceof InsertSelect insert ? insert.query() : null;
        while (query instanceof Query.SetOperation operation) {
            query = operation.branches().get(operation.branches().size() - 1);
        }
        return query instanceof Select select ? select.settings() : SettingsClause.NONE;
    }
}
