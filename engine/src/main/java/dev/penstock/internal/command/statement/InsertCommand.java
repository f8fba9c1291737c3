package dev.penstock.internal.command.statement;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.BasicTerms.isNull;
import static dev.penstock.spi.ErrorCode.ABORTED;
import static dev.penstock.spi.ErrorCode.DUPLICATE_COLUMN;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.command.protocol.InsertHeader;
import dev.penstock.internal.exec.duckdb.NumberRangesCursor;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.InputField;
import dev.penstock.internal.format.InputFormat;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.analyze.ValuesExpressions;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.DefaultKind;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.StoredColumnsPlanner;
import dev.penstock.internal.table.write.Backpressure;
import dev.penstock.internal.table.write.Digests;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.RowsAndBytes;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One INSERT. It writes block after block in bounded memory, and commits them together, so a failure stores nothing. */
final class InsertCommand implements AutoCloseable {
    private static final long MAXIMUM_BLOCK_BYTES = 64L << 20;
    private static final long SELECTED_BLOCK_ROWS = 262_144;

    private final QueryContext context;
    private final ViewPipeline pipeline;
    private final List<ColumnDeclaration> columns;
    private final WriteBatch batch;
    private long rowCount;
    private long sizeBytes;

    /** A hash of the data so far, where a table will need it. */
    private Optional<String> contents = Optional.empty();

    /** The named table gives the columns where there are no names. It is the pipeline's, or a view into that. */
    InsertCommand(ViewPipeline pipeline, Table named, List<String> columnNames, QueryContext context) {
        this.context = context;
        this.pipeline = pipeline;
        this.columns = columns(named, columnNames);
        context.job().observer().uses(named.name());
        pipeline.tables().forEach(table -> context.job().observer().uses(table.name()));
        this.batch = new WriteBatch(pipeline, context);
    }

    static InsertCommand into(TableName name, List<String> columnNames, QueryContext context) {
        Table named = context.catalog().table(Database.requireWritable(context.resolve(name)));
        Table table = named.target().isPresent() ? ViewPipeline.target(named, context) : named;
        if (!(table.definition() instanceof TableDefinition)) {
            throw PenstockException.unsupported("INSERT into a " + table.engineName() + " table");
        }
        return new InsertCommand(ViewPipeline.into(table, context), named, columnNames, context);
    }

    private List<ColumnDeclaration> columns(Table named, List<String> given) {
        List<String> names = given.isEmpty()
                ? named.columns().stream()
                        .filter(ColumnDeclaration::isOrdinary)
                        .map(ColumnDeclaration::name)
                        .toList()
                : given;
        if (Set.copyOf(names).size() < names.size()) {
            throw new PenstockException(DUPLICATE_COLUMN, "The INSERT names a column twice");
        }
        return names.stream().map(this::column).toList();
    }

    private ColumnDeclaration column(String name) {
        ColumnDeclaration column = pipeline.table().column(name);
        if (!column.isOrdinary() && !column.has(DefaultKind.EPHEMERAL)) {
            throw new PenstockException(
                    ILLEGAL_COLUMN,
                    "Cannot insert column " + SqlQuoting.name(name) + ", because it is "
                            + DefinitionPrinter.role(column));
        }
        return column;
    }

    InsertHeader header(Statement.@Nullable InputQuery input) {
        return InsertHeader.of(
                input == null
                        ? columns
                        : input.fields().stream().map(ColumnDeclaration::of).toList(),
                pipeline.table(),
                context);
    }

    void addData(InputFormat format, InputStream data) throws IOException {
        List<InputField> fields = columns.stream()
                .map(column -> new InputField(column.name(), column.field().type(), column.computed() != null))
                .toList();
        List<Field> layout = Stream.concat(
                        columns.stream().map(ColumnDeclaration::field),
                        fields.stream().filter(InputField::hasDefault).map(field -> new Field(field.name(), UINT8)))
                .toList();
        if (pipeline.tables()
                .flatMap(table -> context.storages().mergeTree(table).stream())
                .anyMatch(tree -> tree.deduplicationWindow() > 0)) {
            contents = Optional.of(
                    fields.stream().map(field -> SqlQuoting.name(field.name())).collect(joining(",")));
        }
        try (TimeZones.Scope unused = TimeZones.enter(QuerySettings.timeZone(context.settings()));
                Decoder decoder = format.decoder(
                        fields,
                        context.settings(),
                        new ValuesExpressions(context.makingStatesFor(pipeline.table())),
                        context.schemas())) {
            addBlocks(decoder, data, layout);
        }
    }

    private void addBlocks(Decoder decoder, InputStream data, List<Field> layout) throws IOException {
        context.job().observer().starts();
        int blockRows =
                context.settings().get(QuerySettings.MAX_INSERT_BLOCK_SIZE).intValue();
        for (boolean more = true; more; ) {
            context.job().requireNotCancelled();
            more = decoder.decodeStream(data, blockRows, MAXIMUM_BLOCK_BYTES);
            Block block = decoder.takeBlock();
            if (block.rowCount() > 0) {
                contents = contents.map(earlier -> Digests.of(earlier + Digests.of(block)));
                Plan rows = Plan.scanning(layout, block);
                Map<String, Term> leftOut = new HashMap<>();
                rows.outputs().stream().skip(columns.size()).forEach(flag -> leftOut.put(flag.name(), flag.variable()));
                add(context.executor().collect(completed(rows, leftOut)));
            }
        }
        // A format may end before its input does, and only the end of a compressed body shows that it is sound.
        data.transferTo(OutputStream.nullOutputStream());
    }

    void addDataThrough(Statement.InputQuery input, InputFormat format, InputStream data) throws IOException {
        QueryContext reading = context.makingStatesFor(pipeline.table());
        List<InputField> fields = input.fields().stream()
                .map(field -> new InputField(field.name(), field.type(), false))
                .toList();
        ZoneId zone = QuerySettings.timeZone(context.settings());
        try (Decoder decoder = TimeZones.within(
                zone,
                () -> format.decoder(fields, context.settings(), new ValuesExpressions(reading), context.schemas()))) {
            addSelected(() -> Analyzer.overInput(
                    input.query(), new InsertedData(decoder, data, zone).plan(input.fields()), reading));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        data.transferTo(OutputStream.nullOutputStream());
    }

    void addQuery(Query query) {
        addSelected(() ->
                Analyzer.result(query, context.makingStatesFor(pipeline.table()).readingTopics()));
    }

    private void addSelected(Supplier<Plan> planner) {
        addRows(TimeZones.within(QuerySettings.timeZone(context.settings()), () -> matched(planner.get())));
    }

    /** The query's columns are matched by position. */
    private Plan matched(Plan rows) {
        if (rows.outputs().size() != columns.size()) {
            throw new PenstockException(
                    NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The INSERT takes %d columns, and its SELECT gives %d"
                            .formatted(columns.size(), rows.outputs().size()));
        }
        Map<String, Term> leftOut = new HashMap<>();
        for (int i = 0; i < columns.size() && context.settings().get(QuerySettings.INSERT_NULL_AS_DEFAULT); i++) {
            if (rows.variables().get(i).type().isNullable()
                    && !columns.get(i).field().type().isNullable()) {
                leftOut.put(columns.get(i).name(), isNull(rows.variables().get(i)));
            }
        }
        return completed(rows, leftOut);
    }

    /** The plan has the table's stored columns. */
    void addRows(Plan rows) {
        context.job().observer().starts();
        try (ResultCursor cursor =
                NumberRangesCursor.open(rows, context.executor(), context.environment()::spareWorkers)) {
            for (Optional<Block> block = cursor.next(SELECTED_BLOCK_ROWS, MAXIMUM_BLOCK_BYTES);
                    block.isPresent();
                    block = cursor.next(SELECTED_BLOCK_ROWS, MAXIMUM_BLOCK_BYTES)) {
                add(block.get());
            }
        }
    }

    private Plan completed(Plan rows, Map<String, Term> leftOut) {
        Map<String, Term> given = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            given.put(columns.get(i).name(), rows.variables().get(i));
        }
        return new StoredColumnsPlanner(pipeline.table(), given, leftOut, context).plan(rows.relation());
    }

    private void add(Block block) {
        // Keys, indexes and views do not follow the session's zone.
        try (TimeZones.Scope unused = TimeZones.enter(TimeZones.server())) {
            batch.insert(block);
        }
        rowCount += block.rowCount();
        sizeBytes += block.sizeBytes();
        context.job().addWritten(new RowsAndBytes(block.rowCount(), block.sizeBytes()));
    }

    void commit(Reply reply) {
        Threads.sleep(Backpressure.delay(pipeline, context.transactions().latest()));
        context.job().requireNotCancelled();
        Optional<Snapshot> committed = batch.commitInsert(
                identity(),
                context.settings().get(QuerySettings.INSERT_QUORUM),
                transaction -> batch.targets().forEach(target -> requireStillTakes(target, transaction)));
        Committer.require(committed);
        committed.ifPresent(batch::awaitSent);
        reply.addWrittenRows(rowCount, sizeBytes);
    }

    void commitWith(Consumer<Transaction> changes) {
        Committer.require(
                batch.commit(Stream.of(), identity(), context.settings().get(QuerySettings.INSERT_QUORUM), changes));
    }

    /** An INSERT outlasts a RENAME, and any ALTER after which the table can still read the parts that it wrote. */
    private static void requireStillTakes(ViewPipeline target, Transaction transaction) {
        Table table = target.table();
        Snapshot latest = target.seenIn(transaction.snapshot());
        if (latest.table(table.id())
                .flatMap(present -> latest.catalog().find(present.name()))
                .filter(present -> present.schemas().canRead(table.schemas().version()))
                .isEmpty()) {
            throw new PenstockException(
                    ABORTED,
                    "Table " + table.name()
                            + " was dropped or detached, or an ALTER rewrote its parts, while the INSERT ran. Nothing was stored");
        }
        transaction.check(StoreKey.of(table), latest.version(StoreKey.of(table)));
    }

    private Optional<String> identity() {
        Settings settings = context.settings();
        boolean deduplicates = switch (settings.get(QuerySettings.DEDUPLICATE_INSERT)) {
            case "enable" -> true;
            case "disable" -> false;
            default -> settings.get(QuerySettings.INSERT_DEDUPLICATE);
        };
        String token = settings.get(QuerySettings.DEDUPLICATION_TOKEN);
        // The same rows are no repeat if they go to one shard by name, or to its own table.
        String route = pipeline.isSharded() ? " to shard " + settings.get(QuerySettings.INSERT_SHARD_ID) : "";
        return (token.isEmpty() ? contents : Optional.of(SqlQuoting.string(token)))
                .filter(unused -> deduplicates)
                .map(source -> source + route);
    }

    @Override
    public void close() {
        batch.close();
    }
}
