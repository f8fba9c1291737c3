package dev.penstock.internal.meta.catalog;

import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.Host;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A table, and a node that has it. Any node can read its parts. */
public record ShardTable(Host host, Table table) {
    /**
     * The attached tables of this name on all nodes, in the order of the shards. The replicas of a table count once, and a table
     * that is not replicated counts for each node that has one.
     */
    public static List<ShardTable> allNamed(TableName name, Snapshot snapshot) {
        Map<UUID, ShardTable> byId = new LinkedHashMap<>();
        for (Host host : snapshot.hosts()) {
            snapshot.as(host.id())
                    .catalog()
                    .find(name)
                    .ifPresent(table -> byId.putIfAbsent(table.id(), new ShardTable(host, table)));
        }
        return List.copyOf(byId.values());
    }
}
