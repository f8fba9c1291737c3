package dev.penstock.internal.meta.catalog;

import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * A table's entry in the store: its definition on each node that has it. Only a replicated table is on several nodes.
 * The replicas share the id, the parts and the structure, and each may have its own name.
 */
public record TableReplicas(Map<UUID, Table> byHost) {
    static final TableReplicas NONE = new TableReplicas(Map.of());

    public Table any() {
        return byHost.values().iterator().next();
    }

    /** The other replicas take on the table's structure. */
    public TableReplicas with(UUID host, Table table) {
        Map<UUID, Table> changed = new TreeMap<>(byHost);
        changed.replaceAll((other, replica) -> other.equals(host) ? table : replica.withStructureOf(table));
        changed.put(host, table);
        return new TableReplicas(changed);
    }

    public TableReplicas without(UUID host) {
        Map<UUID, Table> changed = new TreeMap<>(byHost);
        changed.remove(host);
        return new TableReplicas(changed);
    }
}
