package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.CANNOT_RESTORE_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.BackedUpPosition;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.internal.table.storage.DistributedStorage;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A Kafka table's positions are those of its whole consumer group. If some nodes' rows of that group are not restored with
 * them, the two do not fit: going back to those positions repeats the rows that these nodes have read since, and where
 * their tables are gone, it skips the rows that they had read before.
 *
 * @param restored the ids of the nodes that get tables from the backup, and so do not count
 */
record ConsumerGroupOverlap(Snapshot snapshot, KafkaConfig config, Storages storages, Set<UUID> restored) {
    /**
     * The names of the nodes that store rows of the table's group now, in tables that they do not share with this one. A
     * reader in another database, which no backup of this one holds, is named with its table.
     *
     * @param tables those among which the table's views and their targets are
     */
    List<String> of(Table table, List<BackedUpPosition> positions, List<Table> tables) {
        if (positions.isEmpty()) {
            return List.of();
        }
        RestoreConflicts neighbours = new RestoreConflicts(snapshot, config, storages);
        List<TableName> spread = distributedTargets(table, tables);
        return hostsWithOwnTargets(table, tables)
                .flatMap(host -> Stream.concat(
                                neighbours.sharingOn(host, table, positions).map(Table::name),
                                spread.stream()
                                        .filter(target -> snapshot.as(host.id())
                                                .catalog()
                                                .find(target)
                                                .isPresent()))
                        .map(other -> table.name().requireDatabase().equals(other.database())
                                ? host.name()
                                : other + " on " + host.name()))
                .distinct()
                .toList();
    }

    /**
     * Refuses a restored table whose positions do not go with the rows that the cluster would then have.
     *
     * @param covered the names of the backup's nodes whose rows are restored
     */
    void requireNone(Table table, BackedUpTable saved, List<Table> tables, Set<String> covered) {
        if (saved.positions().isEmpty()) {
            return;
        }
        Set<String> nodes = new TreeSet<>(of(table, saved.positions(), tables));
        if (saved.otherReaders() != null) {
            saved.otherReaders().stream()
                    .filter(name -> !covered.contains(name))
                    .forEach(nodes::add);
        }
        // A node whose Kafka table has been dropped still has the rows that it read. Without the backup's record, any
        // node that got the table through ON CLUSTER is taken to have read it.
        hostsWithOwnTargets(table, tables)
                .filter(host -> table.placement().onCluster() && wouldShareGroup(table, saved, host))
                .filter(host -> saved.otherReaders() == null || hasRows(host, targets(table, tables)))
                .forEach(host -> nodes.add(host.name()));
        if (!nodes.isEmpty()) {
            throw new PenstockException(CANNOT_RESTORE_TABLE, """
                    %s cannot be restored, since its consumer group is also read by %s, whose rows are not restored. \
                    From the backup's positions, messages would be repeated or missed. To restore the rows without the \
                    positions, add EXCEPT TABLES %s before FROM, and then create that table again\
                    """.formatted(
                            table.name(),
                            String.join(" and ", nodes),
                            SqlQuoting.name(table.name().table())));
        }
    }

    private Stream<Host> hostsWithOwnTargets(Table table, List<Table> tables) {
        boolean replicated = targets(table, tables).stream().allMatch(Table::isReplicated);
        Host own = snapshot.host();
        return snapshot.hosts().stream()
                .filter(host -> !host.id().equals(own.id()) && !restored.contains(host.id()))
                .filter(host -> !replicated
                        || !host.profile().shard().equals(own.profile().shard()));
    }

    /** A macro such as {@code {shard}} can give each node a group or a topic of its own. */
    private boolean wouldShareGroup(Table table, BackedUpTable saved, Host host) {
        Host.Profile theirs = host.profile();
        // A macro that the node lacks today is taken to have had the value that it has here.
        Map<String, String> macros = new HashMap<>(snapshot.host().profile().macros());
        macros.putAll(theirs.macros());
        Host.Profile profile = new Host.Profile(
                theirs.cluster(),
                theirs.shard(),
                theirs.replica(),
                theirs.guarded(),
                macros,
                theirs.peerUrl(),
                theirs.httpPort());
        return RestoreConflicts.competes(
                KafkaTable.of(table, snapshot, config),
                saved.positions(),
                KafkaTable.of(table, snapshot, config, profile));
    }

    private boolean hasRows(Host host, List<Table> targets) {
        Catalog theirs = snapshot.as(host.id()).catalog();
        return targets.stream()
                .flatMap(target -> theirs.tableEvenIfDetached(target.name()).stream())
                .anyMatch(target -> !snapshot.parts(target).isEmpty());
    }

    /** The local tables of the Distributed tables that get a Kafka table's rows, and so pass them to other shards. */
    private List<TableName> distributedTargets(Table source, List<Table> tables) {
        return reached(source, tables)
                .filter(table -> storages.find(table)
                        .filter(DistributedStorage.class::isInstance)
                        .isPresent())
                .flatMap(table -> storages.destination(table, snapshot).stream())
                .filter(local -> source.name().requireDatabase().equals(local.database()))
                .toList();
    }

    /** The tables in which a Kafka table's rows are stored. */
    private List<Table> targets(Table source, List<Table> tables) {
        return reached(source, tables)
                .filter(table -> storages.mergeTree(table).isPresent())
                .toList();
    }

    /** The tables of its own database that get a Kafka table's rows, through any number of views. */
    private Stream<Table> reached(Table source, List<Table> tables) {
        Set<TableName> reached = new HashSet<>(Set.of(source.name()));
        for (int known = 0; known < reached.size(); ) {
            known = reached.size();
            for (Table table : tables) {
                if (table.source().filter(reached::contains).isPresent()) {
                    reached.add(table.target().orElseThrow());
                } else if (reached.contains(table.name())) {
                    storages.destination(table, snapshot)
                            .ifPresent(local ->
                                    reached.add(new TableName(table.name().database(), local.table())));
                }
            }
        }
        return tables.stream()
                .filter(table -> reached.contains(table.name())
                        && table.name().requireDatabase().equals(source.name().database()));
    }
}
