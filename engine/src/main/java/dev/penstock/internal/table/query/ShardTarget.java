package dev.penstock.internal.table.query;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Shard;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The table that stands for one shard.
 *
 * @param node the snapshot as the replica that has the table sees it
 * @param name with its database. The table need not exist
 */
public record ShardTarget(Shard shard, Snapshot node, TableName name) {
    /** One for each shard that has joined. The name may depend on a node's macros. */
    public static List<ShardTarget> allOf(Function<Snapshot, TableName> name, Snapshot snapshot) {
        return Shard.allOf(snapshot).stream()
                .filter(Shard::hasJoined)
                .map(shard -> {
                    Snapshot node = snapshot.as(shard.replicaFor(name, snapshot).id());
                    return new ShardTarget(shard, node, name.apply(node));
                })
                .toList();
    }

    public Table table() {
        return namingShard(() -> node.catalog().table(name));
    }

    /** Says in an error about a missing table which node lacks it. */
    <T> T namingShard(Supplier<T> work) {
        try {
            return work.get();
        } catch (PenstockException e) {
            boolean isMissing = e.errorCode() == ErrorCode.UNKNOWN_TABLE || e.errorCode() == ErrorCode.UNKNOWN_DATABASE;
            throw isMissing && node.hosts().size() > 1
                    ? new PenstockException(
                            e.kind(), e.errorCode(), "On " + node.host().name() + ": " + e.getMessage(), e)
                    : e;
        }
    }
}
