package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.ALL_CONNECTION_TRIES_FAILED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Macros;
import dev.penstock.internal.meta.catalog.Shard;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.sql.context.ClusterFunction;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.input.DistributedInput;
import dev.penstock.internal.table.input.ShardsInput;
import dev.penstock.spi.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Opens the tables of several nodes as one input, all from the context's snapshot. Each is opened by its name in its node's
 * catalog, so the reader's privileges and row policies apply to each.
 *
 * @param skips whether to leave out a shard that cannot be read, or lacks the table
 */
public record ShardReader(boolean isFinal, boolean skips, QueryContext context) {
    /** They would limit what is skipped, so ignoring them could hide missing rows. */
    private static final List<String> UNSUPPORTED_LIMITS = List.of(
            "max_skip_unavailable_shards_num", "max_skip_unavailable_shards_ratio", "skip_unavailable_shards_mode");

    static TableInput ofFunction(ClusterFunction call, QueryContext context) {
        Snapshot snapshot = context.snapshot();
        Macros.requireCluster(snapshot.host().profile(), call.cluster());
        ShardReader reader =
                new ShardReader(call.isFinal(), context.settings().get(QuerySettings.SKIP_UNAVAILABLE_SHARDS), context);
        return call.readsAllReplicas()
                ? reader.read(everyReplica(call.table(), snapshot), reader::isNodeUp, Optional.empty())
                : reader.read(ShardTarget.allOf(node -> call.table(), snapshot), reader::isReadable, Optional.empty());
    }

    /** As in ClickHouse, each replica counts as a shard of its own. */
    private static List<ShardTarget> everyReplica(TableName table, Snapshot snapshot) {
        List<ShardTarget> targets = new ArrayList<>();
        for (Host host : snapshot.hosts()) {
            Shard alone = new Shard(targets.size() + 1, host.profile().shard(), List.of(host));
            targets.add(new ShardTarget(alone, snapshot.as(host.id()), table));
        }
        return targets.stream().filter(target -> target.shard().hasJoined()).toList();
    }

    /** The rows of the targets, under the columns of a table that stands for them. */
    public TableInput read(List<ShardTarget> targets, Table front) {
        return read(targets, this::isReadable, Optional.of(front.columns()));
    }

    private TableInput read(
            List<ShardTarget> targets, Predicate<ShardTarget> isUp, Optional<List<ColumnDeclaration>> declared) {
        List<ShardsInput.ShardRows> shards = new ArrayList<>();
        Optional<List<ColumnDeclaration>> columns = declared;
        for (ShardTarget target : kept(targets, isUp)) {
            QueryContext theirs = context.asOtherNode(target.node());
            TableInput rows = target.namingShard(() -> theirs.open(target.name(), isFinal));
            if (!isUp.test(target)) {
                throw unavailable(target);
            }
            columns = Optional.of(columns.orElse(rows.columns()));
            shards.add(new ShardsInput.ShardRows(
                    target.shard().number(), target.node().host(), DistributedInput.withColumns(columns.get(), rows)));
        }
        return new ShardsInput(shards, targets.stream().anyMatch(target -> !isOwn(target)));
    }

    /** If all would be skipped, none is, so that the first gives its error. */
    private List<ShardTarget> kept(List<ShardTarget> targets, Predicate<ShardTarget> isUp) {
        List<ShardTarget> kept = targets.stream()
                .filter(target -> !skips || (exists(target) && isUp.test(target)))
                .toList();
        if (kept.size() < targets.size()) {
            UNSUPPORTED_LIMITS.stream()
                    .filter(context.settings().texts()::containsKey)
                    .findFirst()
                    .ifPresent(setting -> {
                        throw PenstockException.unsupported("Setting " + setting);
                    });
        }
        return kept.isEmpty() ? targets : kept;
    }

    private boolean exists(ShardTarget target) {
        return target.node().catalog().find(target.name()).isPresent()
                || context.tables().systemTables().find(target.name()).isPresent();
    }

    private boolean isOwn(ShardTarget target) {
        return !context.asOtherNode(target.node()).isOfOtherNode();
    }

    private boolean isNodeUp(ShardTarget target) {
        return context.transactions().isLive(target.node().host()) ? isReadable(target) : isOwn(target);
    }

    /**
     * What the cache happens to hold plays no part, so that the same query does not work one moment and fail the next. Parts in
     * object storage need no node. A node whose last request has failed is asked again, unless its shard may be skipped.
     */
    private boolean isReadable(ShardTarget target) {
        if (isOwn(target)) {
            return true;
        }
        Catalog catalog = target.node().catalog();
        Optional<Table> stored = catalog.find(target.name())
                .map(table -> table.target().flatMap(catalog::find).orElse(table))
                .filter(table -> context.storages().mergeTree(table).isPresent());
        boolean isLive = holders(target, stored).stream().anyMatch(context.transactions()::isLive);
        if (stored.isEmpty() || (isLive && !skips)) {
            return isLive;
        }
        PartStore files = context.parts();
        return target.node().parts(stored.get()).stream()
                .allMatch(part -> files.isLocal(part) || files.isAvailable(part));
    }

    private static List<Host> holders(ShardTarget target, Optional<Table> stored) {
        return stored.map(table -> target.node().hosts(table.id()))
                .orElse(target.shard().replicas());
    }

    private PenstockException unavailable(ShardTarget target) {
        String down = target.shard().replicas().stream()
                .filter(host -> !context.transactions().isLive(host))
                .map(Host::name)
                .collect(Collectors.joining(" and "));
        return new PenstockException(
                ALL_CONNECTION_TRIES_FAILED,
                "%s cannot be read on shard %s%s. Bring the shard back, or leave its rows out with SETTINGS skip_unavailable_shards = 1"
                        .formatted(
                                target.name(),
                                target.shard().name(),
                                down.isEmpty() ? "" : ", since there is no answer from " + down));
    }
}
