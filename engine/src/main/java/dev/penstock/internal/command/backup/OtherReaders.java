package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.CANNOT_RESTORE_TABLE;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.SavedPosition;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A backup has the positions of a whole consumer group, but the rows of one node. If other nodes store rows of that group
 * in tables of their own, as other shards do, the two do not fit: going back to those positions repeats the rows that
 * these nodes have read since, and where their tables are gone, it skips the rows that they had read before.
 */
record OtherReaders(Snapshot snapshot, KafkaConfig config, Storages storages) {

    /**
     * The names of the nodes that read the table's group now, into tables that they do not share with this one.
     *
     * @param tables those among which the table's views and their targets are
     */
    List<String> of(Table table, List<SavedPosition> positions, List<Table> tables) {
        if (positions.isEmpty()) {
            return List.of();
        }

        RestoreConflicts neighbours = new RestoreConflicts(snapshot, config, storages);
        return hostsWithOwnTargets(table, tables)
                .filter(host ->
                        neighbours.sharingOn(host, table, positions).findAny().isPresent())
                .map(Host::name)
                .toList();
    }

    /** Refuses a restored table whose positions do not go with the rows that the cluster would then have. */
    void requireNone(Table table, BackupManifest.SavedTable saved, List<Table> tables) {
        if (saved.positions().isEmpty()) {
            return;
        }
        Set<String> nodes = new TreeSet<>(of(table, saved.positions(), tables));
        if (saved.otherReaders() != null) {
            nodes.addAll(saved.otherReaders());
        }
        // A node whose Kafka table has been dropped still has the rows that it read. Without the backup's record, any
        // node that got the table through ON CLUSTER is taken to have read it.
        hostsWithOwnTargets(table, tables)
                .filter(host -> table.placement().onCluster() && wouldShareGroup(table, saved, host))
                .filter(host -> saved.otherReaders() == null || hasRows(host, targets(table, tables)))
                .forEach(host -> nodes.add(host.name()));
        if (!nodes.isEmpty()) {
            throw new PenstockException(CANNOT_RESTORE_TABLE, """
                    %s cannot be restored, since its consumer group is also read by %s, whose rows the backup lacks. \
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
                .filter(host -> !host.id().equals(own.id()))
                .filter(host -> !replicated
                        || !host.profile().shard().equals(own.profile().shard()));
    }

    /** A macro such as {@code {shard}} can give each node a group or a topic of its own. */
    private boolean wouldShareGroup(Table table, BackupManifest.SavedTable saved, Host host) {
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

    /** The tables of its own database in which a Kafka table's rows are stored, through any number of views. */
    private List<Table> targets(Table source, List<Table> tables) {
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
                        && storages.mergeTree(table).isPresent())
                .filter(table ->
                        table.name().requireDatabase().equals(source.name().database()))
                .toList();
    }
}
