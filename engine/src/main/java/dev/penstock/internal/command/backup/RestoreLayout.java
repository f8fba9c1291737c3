package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_RESTORE_TABLE;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.command.backup.BackupInventory.SavedNode;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.spi.Host;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives each node of a backup a node of this cluster. Shards, and then each shard's replicas, are paired by their names,
 * and those that remain in their order. Rows never change their shard, so that each stays with its key's other rows.
 */
final class RestoreLayout {
    private final BackupInventory inventory;
    private final Map<UUID, BackedUpTable> saved;
    private final Statement.Restore.Scope scope;
    private final Snapshot snapshot;
    private final Map<Host, SavedNode> nodes = new LinkedHashMap<>();

    RestoreLayout(BackupInventory inventory, Statement.Restore.Scope scope, Snapshot snapshot) {
        this.inventory = inventory;
        this.saved = inventory.tablesById();
        this.scope = scope;
        this.snapshot = snapshot;
        Map<String, List<SavedNode>> shards = chosenShards();
        if (scope.structureOnly()) {
            assignDefinitions(shards.values().stream().flatMap(List::stream).toList());
        } else {
            assignShards(shards);
        }
    }

    /** What each node of this cluster gets. */
    Map<Host, SavedNode> nodes() {
        return nodes;
    }

    /** The backup's nodes whose rows and positions are all restored, if only through another replica. */
    List<SavedNode> coveredNodes() {
        return inventory.allNodes().stream().filter(this::isCovered).toList();
    }

    private Map<String, List<SavedNode>> chosenShards() {
        List<List<SavedNode>> all = List.copyOf(inventory.allNodes().stream()
                .collect(Collectors.groupingBy(SavedNode::shard, LinkedHashMap::new, Collectors.toList()))
                .values());
        Map<String, List<SavedNode>> chosen = new LinkedHashMap<>();
        for (List<SavedNode> shard : chosen(all, scope.shardInBackup(), "shard_num_in_backup")) {
            chosen.put(shard.get(0).shard(), chosen(shard, scope.replicaInBackup(), "replica_num_in_backup"));
        }
        return chosen;
    }

    private static <T> List<T> chosen(List<T> all, int number, String setting) {
        if (number < 0 || number > all.size()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "For this backup, %s is from 1 to %d".formatted(setting, all.size()));
        }
        return number == 0 ? all : List.of(all.get(number - 1));
    }

    /** Definitions fit any layout, so each node takes those of the saved node that is most like it. */
    private void assignDefinitions(List<SavedNode> candidates) {
        for (Host host : scope.onCluster() ? snapshot.hosts() : List.of(snapshot.host())) {
            candidates.stream()
                    .min(Comparator.comparing((SavedNode node) -> !node.name().equals(host.name()))
                            .thenComparing(
                                    node -> !node.shard().equals(host.profile().shard())))
                    .ifPresent(node -> nodes.put(host, node));
        }
    }

    private void assignShards(Map<String, List<SavedNode>> shards) {
        Map<String, List<Host>> present = snapshot.hosts().stream()
                .collect(
                        Collectors.groupingBy(host -> host.profile().shard(), LinkedHashMap::new, Collectors.toList()));
        if (shards.size() > present.size()) {
            throw new PenstockException(CANNOT_RESTORE_TABLE, """
                    The backup holds the shards %s, and there %s here. Restore it into a cluster of at least %d shards, \
                    or restore the rows of one with SETTINGS shard_num_in_backup = 1 to %3$d\
                    """.formatted(
                            String.join(", ", shards.keySet()),
                            present.size() == 1 ? "is only one" : "are only " + present.size(),
                            shards.size()));
        }
        pair(shards.keySet(), present.keySet(), snapshot.host().profile().shard())
                .forEach((from, to) ->
                        assignReplicas(requireNonNull(shards.get(from)), requireNonNull(present.get(to))));
    }

    private void assignReplicas(List<SavedNode> replicas, List<Host> hosts) {
        Map<String, SavedNode> from = Maps.uniqueIndex(replicas, SavedNode::replica);
        Map<String, Host> to = Maps.uniqueIndex(hosts, host -> host.profile().replica());
        pair(
                        from.keySet(),
                        to.keySet(),
                        hosts.contains(snapshot.host())
                                ? snapshot.host().profile().replica()
                                : null)
                .forEach((replica, host) -> nodes.put(requireNonNull(to.get(host)), requireNonNull(from.get(replica))));
        replicas.stream().filter(replica -> !isCovered(replica)).findFirst().ifPresent(left -> {
            throw new PenstockException(CANNOT_RESTORE_TABLE, """
                    In the backup, %s has tables, rows or positions of its own, and there is no node for it here. Restore \
                    into a shard of at least %d replicas, or restore one of them with SETTINGS replica_num_in_backup = 1 to %2$d\
                    """.formatted(left.name(), replicas.size()));
        });
    }

    /** A single one goes to where the statement runs. Those for which nothing is left get no entry. */
    private static Map<String, String> pair(Set<String> saved, Set<String> present, @Nullable String own) {
        if (saved.size() == 1 && own != null) {
            return Map.of(Iterables.getOnlyElement(saved), own);
        }
        Map<String, String> pairs = new LinkedHashMap<>();
        Iterator<String> free = Sets.difference(present, saved).iterator();
        for (String name : saved) {
            if (present.contains(name)) {
                pairs.put(name, name);
            } else if (free.hasNext()) {
                pairs.put(name, free.next());
            }
        }
        return pairs;
    }

    private boolean isCovered(SavedNode node) {
        List<Table> restored = nodes.values().stream()
                .filter(other -> other.shard().equals(node.shard()))
                .flatMap(other -> other.tables().stream())
                .toList();
        return node.tables().stream()
                .allMatch(table -> restored.stream()
                        .anyMatch(other ->
                                areNamesakes(table, other) && contents(table).isCoveredBy(contents(other))));
    }

    /** An inner table has another name on each node. */
    static boolean areNamesakes(Table table, Table other) {
        return table.name().equals(other.name()) || (Table.isInner(table.name()) && Table.isInner(other.name()));
    }

    private BackedUpTable contents(Table table) {
        return requireNonNull(saved.get(table.id()));
    }
}
