package dev.penstock.internal.statement;

import static dev.penstock.internal.error.ErrorCode.KEEPER_EXCEPTION;
import static dev.penstock.internal.error.ErrorCode.TABLE_IS_READ_ONLY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.backup.Backups;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.cluster.Submission;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.duckdb.Cursor;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.govern.Job;
import dev.penstock.internal.govern.Jobs;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.print.Secrets;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.QueryContext;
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
import dev.penstock.internal.syntax.Statement.SetSettings;
import dev.penstock.internal.syntax.Statement.Use;
import dev.penstock.internal.system.ProcessesTable;
import dev.penstock.internal.table.TableEngine;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Takes a request from its text to its reply. */
public final class Statements {
    /** How long a statement that changes something waits for the store to come back. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(20);

    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final int LONGEST_SHOWN_BYTES = 100_000;

    private final Node node;
    private final Commands commands;
    private final Backups backups;
    private final StatementFormats formats;
    private final Jobs jobs;

    public Statements(Node node, Commands commands, Backups backups, StatementFormats formats, Jobs jobs) {
        this.formats = formats;
        this.backups = backups;
        this.node = node;
        this.commands = commands;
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
        jobs.admit(job, isAboutJobs(statement));
        try {
            if (Rights.changesTables(statement)
                    || settings.get(QuerySettings.SEQUENTIAL_CONSISTENCY)
                    || mayReadKeeperMap(head)) {
                awaitStore(job);
            }
            try (Snapshots.Pin pin = node.pin()) {
                run(
                        parsed,
                        head,
                        session,
                        request,
                        reply,
                        node.using(node.executor().serving(job)).context(pin.snapshot(), job.database(), settings));
            }
        } finally {
            jobs.remove(job);
            reply.setRead(job.read(), job.toRead());
        }
    }

    private static boolean isAboutJobs(Statement statement) {
        return statement instanceof Statement.KillQuery
                || (statement instanceof SelectStatement reading
                        && reading.query() instanceof Select select
                        && select.from() instanceof Source.NamedSource source
                        && source.name().equals(ProcessesTable.NAME));
    }

    private void run(Parsed parsed, byte[] head, Session session, Request request, Reply reply, QueryContext context)
            throws IOException {
        Statement statement = parsed.statement();
        Settings settings = context.settings();
        Readings readings = new Readings(context);
        if (request.database() != null) {
            readings.requireDatabase(request.database());
        }
        Supplier<OutputFormat> format = () -> formats.output(
                Objects.requireNonNullElse(parsed.format(), request.defaultFormat()),
                context.node().job());
        if (statement instanceof Statement.KillQuery kill) {
            writeResult(Killing.run(kill, jobs, context), Optional.empty(), format.get(), context, reply);
        } else if (statement instanceof Reading reading) {
            writeResult(readings.plan(reading), readings.totals(reading), format.get(), context, reply);
        } else if (statement instanceof Statement.Backup || statement instanceof Statement.Restore) {
            OutputFormat known = format.get();
            writeResult(backups.run(statement, context), Optional.empty(), known, context, reply);
        } else if (parsed.cluster() != null) {
            runOnCluster(parsed.cluster(), head, format.get(), context, reply);
        } else if (statement instanceof InsertData insert) {
            try (Insertion insertion = Insertion.into(insert.table(), insert.columns(), context)) {
                insertion.addData(
                        formats.input(insert.format(), context.node().job()),
                        data(head, insert.dataOffset(), request.text()));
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
                node.copies().awaitPeers(node.latest());
            }
        }
    }

    /** What a client has written to a KeeperMap through one node, it must read through any other. */
    private boolean mayReadKeeperMap(byte[] statement) {
        Snapshot latest = node.latest();
        return !latest.host().profile().isLone()
                && node.reach().presence().outage().isZero()
                && latest.catalog().tables().stream()
                        .filter(TableEngine.KEEPER_MAP::isEngineOf)
                        .anyMatch(table -> new String(statement, UTF_8)
                                .contains(table.name().table()));
    }

    /** Afterwards this node sees all that any node has committed. */
    private void awaitStore(Job job) {
        Instant deadline = node.clock().instant().plus(LONGEST_HOLD);
        while (true) {
            try {
                node.committer().settle();
                return;
            } catch (PenstockException e) {
                if (e.code() != KEEPER_EXCEPTION) {
                    throw e;
                }
                if (node.clock().instant().isAfter(deadline)) {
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

    private void runOnCluster(String cluster, byte[] statement, OutputFormat format, QueryContext context, Reply reply)
            throws IOException {
        Submission submission = new Submission(context);
        Optional<Submission.Report> report = submission.await(submission.enter(cluster, statement));
        if (report.isPresent()) {
            writeResult(
                    Plan.scanning(report.get().fields(), report.get().rows()),
                    Optional.empty(),
                    format,
                    context,
                    reply);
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

    private void writeResult(Plan plan, Optional<Plan> totals, OutputFormat format, QueryContext context, Reply reply)
            throws IOException {
        Executor executor = context.node().executor();
        Optional<Block> totalsRow = totals.map(executor::collect).filter(row -> row.rowCount() > 0);
        try (Cursor cursor = executor.open(plan)) {
            Optional<Block> block = cursor.next(1);
            try (Encoder encoder = reply.encoder(format, plan.fields(), context.settings(), node.schemas())) {
                for (; block.isPresent(); block = cursor.next(1)) {
                    reply.setRead(executor.job().read(), executor.job().toRead());
                    reply.addResultRows(block.get().rowCount());
                    encoder.write(block.get());
                }
                totalsRow.ifPresent(encoder::addTotals);
                encoder.finish(Duration.between(context.now(), node.clock().instant()));
            }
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
