package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.SettingTable;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.catalog.Macros;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.input.DistributedInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** {@code Distributed(cluster, database, table[, sharding_key[, policy]])}, which over one shard stands for its local table. */
public final class DistributedStorage implements Storage {
    private static final SettingTable SETTINGS = new SettingTable();

    static {
        SETTINGS.addIgnored(
                "fsync_after_insert",
                "fsync_directories",
                "skip_unavailable_shards",
                "bytes_to_throw_insert",
                "bytes_to_delay_insert",
                "max_delay_to_insert",
                "background_insert_batch",
                "background_insert_split_batch_on_failure",
                "background_insert_sleep_time_ms",
                "background_insert_max_sleep_time_ms",
                "flush_on_detach");
    }

    @Override
    public List<String> engines() {
        return List.of("Distributed");
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        TableName local = localTable(table, context.snapshot()).orElseThrow().name();
        return DistributedInput.of(table, context.within(table.name()).open(local, isFinal));
    }

    /** The rows reach the local table as they would through a view. */
    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {}

    @Override
    public Set<Feature> features() {
        return Set.of();
    }

    /** With its three names as strings. */
    @Override
    public EngineClause canonical(EngineClause clause, QueryContext context) {
        List<Expression> arguments = new ArrayList<>(clause.arguments());
        if (arguments.size() < 3 || arguments.size() > 5) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Write ENGINE = Distributed(cluster, database, table[, sharding_key])");
        }
        for (int i = 0; i < 3; i++) {
            Expression argument = arguments.get(i);
            boolean current =
                    i == 1 && List.of("''", "currentDatabase()").contains(ExpressionPrinter.oneLine(argument));
            arguments.set(
                    i, new Literal(Bytes.of(current ? context.currentDatabase() : text(argument)), argument.place()));
        }
        return clause.withArguments(arguments);
    }

    @Override
    public void check(Table before, Table table, QueryContext context) {
        requireOneShard(table, context.snapshot());
        ColumnUses.of(table.engine().arguments().stream().skip(3).limit(1).toList(), table, context);
    }

    private static String text(Expression argument) {
        return TableArguments.text(argument);
    }

    private static void requireOneShard(Table table, Snapshot snapshot) {
        EngineClause clause = table.engine();
        Settings unused = new Settings(SETTINGS).with(clause.settings().texts());
        Macros.requireCluster(snapshot.host().profile(), text(clause.arguments().get(0)));
        if (snapshot.hosts().stream()
                        .map(host -> host.profile().shard())
                        .distinct()
                        .count()
                > 1) {
            throw new PenstockException(
                    NOT_IMPLEMENTED,
                    "A Distributed table over several shards is not supported. Query the local table of each shard");
        }
    }

    @Override
    public OptionalInt databaseArgument() {
        return OptionalInt.of(1);
    }

    @Override
    public Optional<Table> localTable(Table table, Snapshot snapshot) {
        requireOneShard(table, snapshot);
        return Storage.super.localTable(table, snapshot);
    }

    @Override
    public Optional<TableName> destination(Table table, Snapshot snapshot) {
        String database = Macros.of(snapshot.host().profile(), table)
                .expand("The database", text(table.engine().arguments().get(1)));
        return Optional.of(
                new TableName(database, text(table.engine().arguments().get(2))));
    }
}
