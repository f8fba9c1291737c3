package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.UNKNOWN_TABLE;

import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.command.backup.files.BackupFolder;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One database on all nodes, as one snapshot had it, without the secrets in its definitions.
 *
 * @param tables a replicated table is here once
 * @param deadLetters a part of the queue that holds just this database's, if it has any
 * @param nodes null in a backup of the first release, which holds the tables of one node
 * @param base the backup has no file of a part that its base lists too
 */
record BackupInventory(
        String database,
        String comment,
        List<BackedUpTable> tables,
        @Nullable Part deadLetters,
        @Nullable List<SavedNode> nodes,
        @Nullable BaseReference base) {
    /** A node, and its own definitions of the tables that it has. */
    record SavedNode(String shard, String replica, List<Table> tables) {
        /** As {@link Host#name()}. */
        String name() {
            return Host.Profile.name(shard, replica);
        }
    }

    /**
     * The base of an incremental backup.
     *
     * @param parent null if the two lie side by side, so that they can be moved together
     */
    record BaseReference(@Nullable String parent, String name, String fingerprint) {
        static BaseReference of(BackupFolder.Address base, String fingerprint, BackupFolder.Address from) {
            return new BaseReference(
                    base.parent().equals(from.parent()) ? null : base.parent(), base.name(), fingerprint);
        }

        BackupFolder.Address seenFrom(BackupFolder.Address from) {
            return new BackupFolder.Address(Objects.requireNonNullElse(parent, from.parent()), name);
        }
    }

    /** Without dead letters and without a base. */
    static BackupInventory of(String database, QueryContext context) {
        Snapshot snapshot = context.snapshot();
        String comment = context.catalog().database(database).comment();
        Map<UUID, BackedUpTable> tables = new LinkedHashMap<>();
        List<SavedNode> nodes = new ArrayList<>();
        for (Host host : snapshot.hosts()) {
            QueryContext theirs = context.asOtherNode(snapshot.as(host.id()));
            List<Table> own = theirs.catalog().tablesEvenIfDetached(database);
            own.forEach(table -> tables.computeIfAbsent(table.id(), unused -> BackedUpTable.of(table, theirs)));
            if (!own.isEmpty()) {
                nodes.add(new SavedNode(
                        host.profile().shard(),
                        host.profile().replica(),
                        own.stream()
                                .map(table -> BackedUpTable.portable(table, theirs))
                                .toList()));
            }
        }
        return new BackupInventory(database, comment, List.copyOf(tables.values()), null, nodes, null);
    }

    BackupInventory with(@Nullable Part letters, @Nullable BaseReference reference) {
        return new BackupInventory(database, comment, tables, letters, nodes, reference);
    }

    /** By shard and replica. */
    List<SavedNode> allNodes() {
        return nodes != null
                ? nodes
                : List.of(new SavedNode(
                        "", "", tables.stream().map(BackedUpTable::table).toList()));
    }

    /** Without some tables, and without the inner tables of the views among them. */
    BackupInventory except(List<String> names) {
        Set<TableName> left = new HashSet<>();
        for (String name : names) {
            List<Table> named = definitions()
                    .filter(saved -> saved.name().table().equals(name) && !Table.isInner(saved.name()))
                    .toList();
            if (named.isEmpty()) {
                throw new PenstockException(
                        UNKNOWN_TABLE, "The backup has no table " + SqlQuoting.name(name) + " to leave out");
            }
            left.add(named.get(0).name());
            named.forEach(table -> table.inner().ifPresent(left::add));
        }
        List<SavedNode> kept = allNodes().stream()
                .map(node -> new SavedNode(
                        node.shard(),
                        node.replica(),
                        node.tables().stream()
                                .filter(table -> !left.contains(table.name()))
                                .toList()))
                .toList();
        return new BackupInventory(database, comment, tables, deadLetters, kept, base);
    }

    /** Those of all nodes. */
    Stream<Table> definitions() {
        return allNodes().stream().flatMap(node -> node.tables().stream());
    }

    Map<UUID, BackedUpTable> tablesById() {
        return Maps.uniqueIndex(tables, saved -> saved.table().id());
    }

    Stream<Part> parts() {
        return tables.stream().flatMap(BackedUpTable::allParts);
    }
}
