package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.SettingRegistry;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.catalog.Macros;
import dev.penstock.internal.meta.catalog.Shard;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.ShardReader;
import dev.penstock.internal.table.query.ShardTarget;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.write.ShardSplitter;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** {@code Distributed(cluster, database, table[, sharding_key[, policy]])}, which stands for a table on each shard. */
public final class DistributedStorage implements Storage {
    private static final SettingRegistry SETTINGS = new SettingRegistry();
    private static final Setting<Boolean> SKIPS_SHARDS =
            SETTINGS.add(Setting.flag(QuerySettings.SKIP_UNAVAILABLE_SHARDS.name(), false));

    static {
        SETTINGS.addIgnored(
                "fsync_after_insert",
                "fsync_directories",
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
        boolean skips = context.settings().texts().containsKey(SKIPS_SHARDS.name())
                ? context.settings().get(QuerySettings.SKIP_UNAVAILABLE_SHARDS)
                : settings(table).get(SKIPS_SHARDS);
        return new ShardReader(isFinal, skips, context.within(table.name()))
                .read(targets(table, context.snapshot()), table);
    }

    /** The rows reach the shards' tables as they would through views. */
    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {
        long chosen = context.settings().get(QuerySettings.INSERT_SHARD_ID);
        if (chosen != 0
                && targets(table, context.snapshot()).stream()
                        .noneMatch(target -> target.shard().number() == chosen)) {
            throw new PenstockException(
                    ErrorCode.INVALID_SHARD_ID,
                    "insert_shard_id is " + chosen + ", and system.clusters has no such shard_num");
        }
    }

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
        Settings unused = settings(table);
        requireCluster(table, context.snapshot());
        ColumnUses.of(shardingKey(table).stream().toList(), table, context);
        if (Shard.areSeveral(context.snapshot())) {
            shardingKey(table)
                    .ifPresent(key -> ShardSplitter.keyOf(
                            key,
                            new ColumnUses(table.columns()),
                            context.in(table.name().requireDatabase())));
        }
    }

    private static Settings settings(Table table) {
        return new Settings(SETTINGS).with(table.engine().settings().texts());
    }

    private static String text(Expression argument) {
        return TableArguments.text(argument);
    }

    private static void requireCluster(Table table, Snapshot snapshot) {
        Macros.requireCluster(
                snapshot.host().profile(), text(table.engine().arguments().get(0)));
    }

    private List<ShardTarget> targets(Table table, Snapshot snapshot) {
        requireCluster(table, snapshot);
        return ShardTarget.allOf(node -> destination(table, node).orElseThrow(), snapshot);
    }

    @Override
    public List<ShardTarget> shards(Table table, Snapshot snapshot) {
        List<ShardTarget> targets = targets(table, snapshot);
        return targets.size() > 1 ? targets : List.of();
    }

    @Override
    public Optional<Expression> shardingKey(Table table) {
        return table.engine().arguments().stream().skip(3).findFirst();
    }

    @Override
    public OptionalInt databaseArgument() {
        return OptionalInt.of(1);
    }

    @Override
    public Optional<Table> localTable(Table table, Snapshot snapshot) {
        requireCluster(table, snapshot);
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
