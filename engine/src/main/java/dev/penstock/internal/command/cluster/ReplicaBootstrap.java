package dev.penstock.internal.command.cluster;

import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.command.define.KeeperPlacements;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.NamedCollection;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.internal.table.query.Transactions;
import dev.penstock.spi.Host;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.UUID;

/**
 * Gives a new node the definitions of a peer: its databases and named collections, all that was made ON CLUSTER, and the
 * replicated tables of the node's shard. Each table is one commit, so a start that is cut short goes on where it was.
 */
public record ReplicaBootstrap(Transactions transactions, Storages storages, InstantSource clock) {
    public void finish() {
        transactions.commitOrFail(this::addBuiltInTables);
        Snapshot snapshot = transactions.latest();
        if (snapshot.host().furnished()) {
            return;
        }
        Optional<Host> peer = model(snapshot);
        peer.ifPresent(model -> copyDefinitions(model, snapshot));
        transactions.commitOrFail(transaction -> {
            DdlCommands.recordReaders(transaction);
            peer.ifPresent(model -> takeOverTasks(model, transaction));
            Host host = transaction.snapshot().host();
            transaction.put(StoreKey.of(host), host.asBootstrapped());
        });
    }

    private void copyDefinitions(Host model, Snapshot snapshot) {
        transactions.commitOrFail(transaction -> copyDatabases(model, transaction));
        for (NamedCollection theirs : snapshot.as(model.id()).collections().values()) {
            if (!snapshot.collections().containsKey(theirs.name())) {
                NamedCollection own = theirs.copyFor(snapshot.hostId());
                transactions.commitOrFail(transaction -> transaction.put(StoreKey.of(own), own));
            }
        }
        for (Table table : snapshot.tablesOf(model)) {
            boolean wanted = table.placement().onCluster() || (table.isReplicated() && isOfShard(model, snapshot));
            if (wanted && !Table.isInner(table.name())) {
                transactions.commitOrFail(
                        transaction -> copy(table.id(), model, transaction, storages, clock.instant()));
            }
        }
    }

    private void addBuiltInTables(Transaction transaction) {
        for (BuiltInTable builtIn : BuiltInTable.values()) {
            Snapshot snapshot = transaction.snapshot();
            if (snapshot.catalog().find(builtIn.tableName()).isEmpty()) {
                Table table = new Table(
                        UUID.randomUUID(), builtIn.tableName(), builtIn.definition(snapshot.hostId()), Instant.EPOCH);
                KeeperPlacements placements = new KeeperPlacements(snapshot, storages);
                transaction.put(placements.joined(placements.located(table, snapshot.host())));
            }
        }
    }

    /** A peer of the same shard if there is one, and of those the one that is furthest with its tasks. */
    private Optional<Host> model(Snapshot snapshot) {
        Collection<DdlTask> tasks = snapshot.tasks();
        return snapshot.hosts().stream()
                .filter(Host::furnished)
                .min(Comparator.comparing((Host host) -> !isOfShard(host, snapshot))
                        .thenComparingLong(host -> tasks.stream()
                                .filter(task -> task.awaits(host.id()))
                                .count()));
    }

    /** What it has copied is as far as the model has got, so it has the same tasks before it. */
    private static void takeOverTasks(Host model, Transaction transaction) {
        UUID own = transaction.snapshot().hostId();
        transaction.snapshot().tasks().stream()
                .filter(task -> task.awaits(own) != task.awaits(model.id()))
                .forEach(task -> transaction.put(StoreKey.of(task), task.withHostToggled(own)));
    }

    private static boolean isOfShard(Host peer, Snapshot snapshot) {
        return peer.profile().shard().equals(snapshot.host().profile().shard());
    }

    private static void copyDatabases(Host model, Transaction transaction) {
        Snapshot snapshot = transaction.snapshot();
        for (Database theirs : snapshot.below(StoreKey.DATABASES).values()) {
            if (theirs.host().equals(model.id())
                    && !theirs.isTemporary()
                    && snapshot.catalog().databaseEvenIfDetached(theirs.name()).isEmpty()) {
                transaction.createDatabase(theirs.name(), theirs.comment(), theirs.detached());
            }
        }
    }

    /** Gives the transaction's node its counterpart of another node's table, unless it has one or lacks the database. */
    public static void copy(UUID id, Host model, Transaction transaction, Storages storages, Instant now) {
        Snapshot snapshot = transaction.snapshot();
        Snapshot theirs = snapshot.as(model.id());
        KeeperPlacements placements = new KeeperPlacements(snapshot, storages);
        Catalog catalog = snapshot.catalog();
        Table table = theirs.table(id).orElse(null);
        if (table != null
                && catalog.tableEvenIfDetached(table.name()).isEmpty()
                && catalog.databaseEvenIfDetached(table.name().requireDatabase())
                        .isPresent()) {
            Table own = placements.copy(table, model, table.name(), now);
            transaction.put(own);
            table.inner()
                    .flatMap(theirs.catalog()::tableEvenIfDetached)
                    .ifPresent(inner -> transaction.put(
                            placements.copy(inner, model, own.inner().orElseThrow(), now)));
        }
    }
}
