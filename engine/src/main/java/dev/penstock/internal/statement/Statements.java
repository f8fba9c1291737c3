package dev.penstock.internal.statement;

import static dev.penstock.internal.error.ErrorCode.READONLY;

import dev.penstock.internal.alter.Alterations;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.commit.Snapshots;
import dev.penstock.internal.define.Definitions;
import dev.penstock.internal.duckdb.Cursor;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.Encoder;
import dev.penstock.internal.format.OutputFormat;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.merge.Merger;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.read.Node;
import dev.penstock.internal.read.QueryContext;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.stream.Streams;
import dev.penstock.internal.stream.Sync;
import dev.penstock.internal.syntax.Parsed;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.Query.Select;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.Statement.Alter;
import dev.penstock.internal.syntax.Statement.Create;
import dev.penstock.internal.syntax.Statement.Defining;
import dev.penstock.internal.syntax.Statement.InsertData;
import dev.penstock.internal.syntax.Statement.InsertSelect;
import dev.penstock.internal.syntax.Statement.Optimize;
import dev.penstock.internal.syntax.Statement.Reading;
import dev.penstock.internal.syntax.Statement.ReloadDictionaries;
import dev.penstock.internal.syntax.Statement.SelectStatement;
import dev.penstock.internal.syntax.Statement.SetSettings;
import dev.penstock.internal.syntax.Statement.Subject;
import dev.penstock.internal.syntax.Statement.SwitchMerges;
import dev.penstock.internal.syntax.Statement.SyncKafka;
import dev.penstock.internal.syntax.Statement.Truncate;
import dev.penstock.internal.syntax.Statement.Use;
import dev.penstock.internal.syntax.TableName;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Takes a request from its text to its reply. */
public final class Statements {
    private final Node node;
    private final Merger merger;
    private final Streams streams;

    public Statements(Node node, Merger merger, Streams streams) {
        this.node = node;
        this.merger = merger;
        this.streams = streams;
    }

    public void execute(Session session, Request request, Reply reply) throws IOException, InterruptedException {
        byte[] head = request.text().readNBytes(Parser.MAXIMUM_STATEMENT_BYTES);
        Settings given = session.settings().with(request.settings());
        Parsed parsed = Parser.statement(
                new Bytes(head), head.length == Parser.MAXIMUM_STATEMENT_BYTES, QuerySettings.parameters(given));
        Statement statement = parsed.statement();
        if (request.readOnly()
                && !(statement instanceof Reading || statement instanceof SetSettings || statement instanceof Use)) {
            throw new PenstockException(
                    READONLY,
                    "This request is read-only, as every GET is. Use POST for a statement that changes something");
        }
        Settings settings =
                given.with(querySettings(statement).then(parsed.settings()).texts());
        try (Snapshots.Pin pin = node.pin()) {
            QueryContext context = node.context(pin.snapshot(), session.database(request.database()), settings);
            Readings readings = new Readings(context);
            if (request.database() != null) {
                readings.requireDatabase(request.database());
            }
            if (statement instanceof Reading reading) {
                OutputFormat format =
                        Formats.output(Objects.requireNonNullElse(parsed.format(), request.defaultFormat()));
                writeResult(readings.plan(reading), readings.totals(reading), format, context, reply);
            } else if (statement instanceof InsertData insert) {
                try (Insertion insertion = Insertion.into(insert.table(), insert.columns(), context)) {
                    insertion.addData(insert.format(), data(head, insert.dataOffset(), request.text()));
                    insertion.commit(reply);
                }
            } else if (statement instanceof InsertSelect insert) {
                try (Insertion insertion = Insertion.into(insert.table(), insert.columns(), context)) {
                    insertion.addQuery(insert.query());
                    insertion.commit(reply);
                }
            } else if (statement instanceof Create create && create.filled()) {
                Filling.create(create, context, reply);
                streams.followChangeFrom(context.catalog());
            } else if (statement instanceof Use use) {
                session.use(readings.requireDatabase(use.database()));
            } else if (statement instanceof SetSettings set) {
                session.set(set.settings());
            } else {
                command(statement, context);
            }
        }
    }

    private void command(Statement statement, QueryContext context) throws InterruptedException {
        if (statement instanceof Defining definition) {
            Definitions.execute(definition, node, context.currentDatabase(), context.settings());
            streams.followChangeFrom(context.catalog());
        } else if (statement instanceof SyncKafka sync) {
            new Sync(node, streams, sync.table().in(context.currentDatabase()))
                    .await(Duration.ofSeconds(context.settings().get(QuerySettings.RECEIVE_TIMEOUT)));
        } else if (statement instanceof Alter alter) {
            new Alterations(merger, context).alter(alter);
            streams.followChangeFrom(context.catalog());
        } else if (statement instanceof Truncate truncate) {
            new Alterations(merger, context).truncate(truncate);
        } else if (statement instanceof Optimize optimize) {
            new Alterations(merger, context).optimize(optimize);
        } else if (statement instanceof SwitchMerges change) {
            List<Table> tables = change.table() == null
                    ? context.catalog().tables()
                    : List.of(context.catalog().table(change.table().in(context.currentDatabase())));
            tables.forEach(table -> merger.setStopped(
                    table.inner().flatMap(context.catalog()::find).orElse(table), change.ttlOnly(), change.stopped()));
        } else if (statement instanceof ReloadDictionaries reload) {
            List<TableName> names = reload.name() == null
                    ? context.catalog().tables().stream()
                            .filter(table -> table.is(Subject.DICTIONARY))
                            .map(Table::name)
                            .toList()
                    : List.of(reload.name().in(context.currentDatabase()));
            names.forEach(name -> node.dictionaries().reload(name, context));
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
        Optional<Block> totalsRow = totals.map(node.executor()::collect).filter(row -> row.rowCount() > 0);
        try (Cursor cursor = node.executor().open(plan)) {
            Optional<Block> block = cursor.next(1);
            Encoder encoder = format.encoder(
                    plan.fields(),
                    context.settings(),
                    reply.beginResult(format.name(), format.contentType()),
                    node.schemas());
            for (; block.isPresent(); block = cursor.next(1)) {
                reply.addResultRows(block.get().rowCount());
                encoder.write(block.get());
            }
            totalsRow.ifPresent(encoder::addTotals);
            encoder.finish(Duration.between(context.now(), node.clock().instant()));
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
