package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;
import static dev.penstock.spi.ErrorCode.TABLE_IS_READ_ONLY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.setting.LimitSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.command.system.MutationsTable;
import dev.penstock.internal.command.system.ProcessesTable;
import dev.penstock.internal.command.system.RunningStatement;
import dev.penstock.internal.command.systemlog.LoggedStatement;
import dev.penstock.internal.command.systemlog.SystemLogs;
import dev.penstock.internal.exec.job.QueryJob;
import dev.penstock.internal.exec.job.RunningQueries;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.parts.replica.PartReplacedException;
import dev.penstock.internal.parts.replica.ShardUnreachableException;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.ParsedStatement;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.Select;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.InsertData;
import dev.penstock.internal.sql.syntax.Statement.InsertSelect;
import dev.penstock.internal.sql.syntax.Statement.ReadStatement;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.QueryEnvironment;
import dev.penstock.internal.table.query.StaleSnapshotException;
import dev.penstock.spi.BlockChannel;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.QueryLimits;
import dev.penstock.spi.StatementRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Parses a request, decides whether it may run, gives it a job and a snapshot, and logs it. */
public record StatementExecutor(
        QueryEnvironment environment, StatementDispatcher dispatch, RunningQueries jobs, SystemLogs logs) {
    /** How long a statement that changes something waits for the store to come back. */
    private static final Duration LONGEST_STORE_WAIT = Duration.ofSeconds(20);

    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final int LONGEST_SHOWN_BYTES = 100_000;

    /** The errors that may suggest the name of something that the user may not see. */
    private static final Set<ErrorCode> HINT_AT_NAMES = Set.of(
            ErrorCode.UNKNOWN_DATABASE,
            ErrorCode.UNKNOWN_TABLE,
            ErrorCode.UNKNOWN_IDENTIFIER,
            ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
            ErrorCode.THERE_IS_NO_COLUMN,
            ErrorCode.NAMED_COLLECTION_DOESNT_EXIST);

    public void execute(Session session, StatementRequest request, Reply reply) throws IOException {
        LoggedStatement logged = logs.receive(
                request.caller(),
                Objects.requireNonNullElse(request.database(), session.currentDatabase()),
                session.settings());
        try {
            executeAsUser(session, request, reply, logged);
        } catch (IOException | RuntimeException | Error e) {
            logged.fail(e);
            throw e;
        }
        logged.finish();
    }

    private void executeAsUser(Session session, StatementRequest request, Reply reply, LoggedStatement logged)
            throws IOException {
        Principal user = session.principal(
                request,
                new AccessCatalog(
                        environment.transactions().latest(),
                        environment.tables().configuredUsers()));
        try {
            execute(session, request, reply, logged, user);
        } catch (PenstockException e) {
            throw HINT_AT_NAMES.contains(e.errorCode()) && !user.has(Grant.of(Privilege.SHOW_COLUMNS))
                    ? new PenstockException(e.kind(), e.errorCode(), Suggestions.removeFrom(e.getMessage()), null)
                    : e;
        }
    }

    private void execute(Session session, StatementRequest request, Reply reply, LoggedStatement logged, Principal user)
            throws IOException {
        byte[] head = request.text().readNBytes(Parser.MAXIMUM_STATEMENT_BYTES);
        logged.setText(head);
        Settings earlier = user.profile().under(session.settings());
        Settings given = earlier.with(request.settings());
        logged.setSettings(given);
        ParsedStatement parsed = Parser.statement(
                new Bytes(head), head.length == Parser.MAXIMUM_STATEMENT_BYTES, QuerySettings.parameters(given));
        Statement statement = parsed.statement();
        logged.setStatement(statement);
        SettingsClause own = querySettings(statement).then(parsed.settings());
        ReadOnlyChecks.require(request, statement, earlier, given, own, user.profile());
        user.requireSettings(request.settings());
        user.requireSettings((statement instanceof Statement.SetSettings set ? set.settings() : own).texts());
        Settings all = given.with(own.texts());
        logged.setSettings(all);
        // A mutation must not lose rows to a limit that was meant for queries.
        Settings settings = query(statement) == null ? LimitSettings.removeFrom(all) : all;
        // It would also hide rows from the views and the mutations that such a statement runs.
        if (ReadOnlyChecks.changesTables(statement)
                && !settings.get(QuerySettings.TABLE_FILTERS).isEmpty()) {
            throw PenstockException.unsupported(
                    "Setting additional_table_filters in a statement that changes something");
        }
        int textBytes = statement instanceof InsertData insert ? insert.dataOffset() : head.length;
        QueryJob job = new QueryJob(
                request.caller(),
                () -> SecretMasking.hideIn(
                        new String(head, 0, Math.min(textBytes, LONGEST_SHOWN_BYTES), UTF_8).strip()),
                session.database(request.database()),
                settings,
                statement instanceof ReadStatement);
        job.runsIn(session.id());
        logged.follow(job, user);
        RunningStatement.target(statement, job.database()).ifPresent(job::mutates);
        request.caller().client().blocks().ifPresent(client -> client.begin(transfer(statement)));
        jobs.admit(job, sparePlaces(statement));
        try {
            if (needsStore(parsed) || settings.get(QuerySettings.SEQUENTIAL_CONSISTENCY)) {
                awaitStore(job);
            }
            joinQueue(statement, job);
            Set<UUID> unreachable = new HashSet<>();
            while (true) {
                try (Snapshots.Pin pin = environment.transactions().pin()) {
                    QueryContext context = environment
                            .serving(job)
                            .context(pin.snapshot(), job.database(), settings)
                            .as(AccessContext.of(user));
                    dispatch.run(parsed, head, session, request, reply, context);
                    return;
                } catch (StaleSnapshotException e) {
                    awaitStore(job);
                } catch (PartReplacedException | ShardUnreachableException e) {
                    // A query has all its parts before its first row, so nothing has been sent yet. The next plan has
                    // the
                    // merged part, and knows which shard has stopped answering.
                    if (!(statement instanceof ReadStatement)
                            || (e instanceof ShardUnreachableException shard && !unreachable.add(shard.table()))) {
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

    /**
     * Only queries queue. Other statements may hold locks, or wait for their client's data. A query that names no table,
     * or a system table, is how a server is checked on, so it waits only if it turns out to be heavy.
     */
    private void joinQueue(Statement statement, QueryJob job) {
        if (statement instanceof SelectStatement || statement instanceof InsertSelect) {
            jobs.subjectToQueue(job);
            boolean isCheck = statement instanceof SelectStatement reading
                    && reading.query() instanceof Select select
                    && (select.from() == null
                            || (select.from() instanceof FromSource.NamedSource source
                                    && source.name()
                                            .in(job.database())
                                            .requireDatabase()
                                            .equals(Database.SYSTEM)));
            if (!isCheck) {
                job.awaitLightTurn();
            }
        }
    }

    /** A node's logs can be flushed while its store is away, which is when they are most wanted. */
    private static boolean needsStore(ParsedStatement parsed) {
        return parsed.statement() instanceof Statement.FlushLogs
                ? parsed.cluster() != null
                : ReadOnlyChecks.changesTables(parsed.statement());
    }

    private static BlockChannel.Transfer transfer(Statement statement) {
        if (statement instanceof ReadStatement) {
            return BlockChannel.Transfer.RESULT;
        }
        return statement instanceof InsertData ? BlockChannel.Transfer.INSERTED_DATA : BlockChannel.Transfer.NONE;
    }

    private static int sparePlaces(Statement statement) {
        if (statement instanceof Statement.KillQuery) {
            return QueryLimits.RESERVED_SLOTS;
        }
        boolean listsJobs = statement instanceof SelectStatement reading
                && reading.query() instanceof Select select
                && select.from() instanceof FromSource.NamedSource source
                && (source.name().equals(ProcessesTable.NAME) || source.name().equals(MutationsTable.NAME));
        return listsJobs ? QueryLimits.RESERVED_SLOTS / 2 : 0;
    }

    /** Afterwards this node sees all that any node has committed. */
    private void awaitStore(QueryJob job) {
        Instant deadline = environment.clock().instant().plus(LONGEST_STORE_WAIT);
        while (true) {
            try {
                environment.transactions().settle();
                job.markCaughtUp();
                return;
            } catch (PenstockException e) {
                if (e.errorCode() != KEEPER_EXCEPTION) {
                    throw e;
                }
                if (environment.clock().instant().isAfter(deadline)) {
                    throw new PenstockException(
                            TABLE_IS_READ_ONLY,
                            "The statement waited %d s, and changed nothing. %s"
                                    .formatted(LONGEST_STORE_WAIT.toSeconds(), e.getMessage()),
                            e);
                }
                job.pause(PAUSE);
            }
        }
    }

    private static @Nullable Query query(Statement statement) {
        if (statement instanceof InsertData insert && insert.input() != null) {
            return insert.input().query();
        }
        if (statement instanceof Statement.Create create && create.origin() instanceof FromSource.QuerySource source) {
            return source.query();
        }
        return statement instanceof SelectStatement select
                ? select.query()
                : statement instanceof InsertSelect insert
                        ? insert.query()
                        : statement instanceof Statement.Explain explain ? explain.query() : null;
    }

    /** The SETTINGS that end a query also govern how its result is written or stored. */
    private static SettingsClause querySettings(Statement statement) {
        Query query = query(statement);
        while (query instanceof Query.SetOperation operation) {
            query = operation.branches().get(operation.branches().size() - 1);
        }
        return query instanceof Select select ? select.settings() : SettingsClause.NONE;
    }
}
