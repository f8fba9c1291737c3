package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.ABORTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.concurrent.Threads;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.Backpressure;
import dev.penstock.internal.table.write.ViewPipeline;
import dev.penstock.internal.table.write.WriteBatch;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One INSERT. It writes block after block in bounded memory, and commits them together, so a failure stores nothing. */
final class InsertCommand implements AutoCloseable {
    private final QueryContext context;
    private final ViewPipeline pipeline;
    private final InsertedBlocks rows;
    private final WriteBatch batch;
    /** The named table gives the columns where there are no names. It is the pipeline's, or a view into that. */
    InsertCommand(ViewPipeline pipeline, Table named, List<String> columnNames, QueryContext context) {
        this.context = context;
        this.pipeline = pipeline;
        this.rows = new InsertedBlocks(pipeline.table(), named, columnNames, hasDeduplication(), this::add, context);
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

    private boolean hasDeduplication() {
        return pipeline.tables()
                .flatMap(table -> context.storages().mergeTree(table).stream())
                .anyMatch(tree -> tree.deduplicationWindow() > 0);
    }

    InsertedBlocks rows() {
        return rows;
    }

    private void add(Block block) {
        // Keys, indexes and views do not follow the session's zone.
        try (TimeZones.Scope unused = TimeZones.enter(TimeZones.server())) {
            batch.insert(block);
        }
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
        rows.reportTo(reply);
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
        return (token.isEmpty() ? rows.contents() : Optional.of(SqlQuoting.string(token)))
                .filter(unused -> deduplicates)
                .map(source -> source + route);
    }

    @Override
    public void close() {
        batch.close();
    }
}
