package dev.penstock.internal.catalog;

import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * A table's entry in the store: its definition on each node that has it. Only a replicated table is on several nodes.
 * The replicas share the id, the parts and the structure, and each may have its own name.
 */
public record Replicas(Map<UUID, Table> byHost) {
    static final Replicas NONE = new Replicas(Map.of());

    public Table any() {
        return byHost.values().iterator().next();
    }

    /** The other replicas take on the table's structure. */
    public Replicas with(UUID host, Table table) {
        Map<UUID, Table> changed = new TreeMap<>(byHost);
        changed.replaceAll((other, replica) -> other.equals(host) ? table : replica.withStructureOf(table));
        changed.put(host, table);
        return new Replicas(changed);
    }

    public Replicas without(UUID host) {
        Map<UUID, Table> changed = new TreeMap<>(byHost);
        changed.remove(host);
        return new Replicas(changed);
    }
}
