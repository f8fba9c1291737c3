package dev.penstock.internal.command.cluster;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.TABLE_WAS_NOT_DROPPED;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Statement.DropReplica;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** SYSTEM DROP REPLICA: takes a node that is down out of some tables, or out of the cluster with all that only it has. */
public record DropReplicaCommand(DropReplica statement, QueryContext context) {
    public void run() {
        Snapshot snapshot = context.snapshot();
        if (statement.table() == null && statement.database() == null && statement.path() == null) {
            String shard = Objects.requireNonNullElse(
                    statement.shard(), snapshot.host().profile().shard());
            removeHost(snapshot.hosts().stream()
                    .filter(host -> host.profile().shard().equals(shard)
                            && host.profile().replica().equals(statement.name()))
                    .findFirst()
                    .orElseThrow(() -> unknown("Shard " + shard)));
            return;
        }
        Set<UUID> tables = chosenTables();
        Map<Host, List<Table>> replicas = new LinkedHashMap<>();
        for (Host host : snapshot.hosts()) {
            tables.stream()
                    .flatMap(id -> snapshot.as(host.id()).table(id).stream())
                    .filter(table ->
                            table.isReplicated() && table.placement().replica().equals(statement.name()))
                    .forEach(table -> replicas.computeIfAbsent(host, unused -> new ArrayList<>())
                            .add(table));
        }
        if (replicas.isEmpty()) {
            throw unknown("What the statement names");
        }
        replicas.keySet().forEach(this::requireDown);
        replicas.forEach((host, own) -> own.forEach(table -> remove(table, host)));
    }

    private Set<UUID> chosenTables() {
        if (statement.table() != null) {
            return Set.of(
                    context.catalog().storage(context.table(statement.table())).id());
        }
        String database = statement.database();
        Stream<Table> tables = database != null
                ? context.catalog().tables().stream()
                        .filter(table -> database.equals(table.name().database()))
                : context.snapshot()
                        .tablesEverywhere()
                        .filter(table -> table.placement().path().equals(statement.path()));
        return tables.map(Table::id).collect(Collectors.toSet());
    }

    private void removeHost(Host host) {
        requireDown(host);
        context.snapshot().tablesOf(host).forEach(table -> remove(table, host));
        commitAs(host, transaction -> {
            Snapshot snapshot = transaction.snapshot();
            snapshot.tablesOf(host).forEach(table -> context.storages().drop(table, transaction));
            snapshot.below(StoreKey.DATABASES).values().stream()
                    .filter(database -> database.host().equals(host.id()))
                    .forEach(database -> transaction.remove(StoreKey.of(database)));
            snapshot.collections().values().forEach(collection -> transaction.remove(StoreKey.of(collection)));
            snapshot.tasks().stream()
                    .filter(task -> task.awaits(host.id()))
                    .forEach(task -> transaction.put(
                            StoreKey.of(task), task.with(host.id(), DdlTask.Result.SUCCESS, List.of(), context.now())));
            transaction.remove(StoreKey.of(host));
        });
    }

    private void remove(Table table, Host host) {
        commitAs(host, transaction -> {
            Optional<Table> own = transaction.snapshot().table(table.id());
            own.ifPresent(replica -> context.storages().drop(replica, transaction));
        });
    }

    /** If the node has started meanwhile, its entry has moved. */
    private void commitAs(Host host, Consumer<Transaction> changes) {
        Committer.require(context.transactions().commitAs(host.id(), transaction -> {
            transaction.check(StoreKey.of(host), context.snapshot().version(StoreKey.of(host)));
            changes.accept(transaction);
        }));
    }

    private void requireDown(Host host) {
        if (host.id().equals(context.snapshot().hostId())
                || context.transactions().isLive(host)) {
            throw new PenstockException(
                    TABLE_WAS_NOT_DROPPED,
                    "Cannot drop " + host.name() + ", because it is running. Stop it first, or use DROP TABLE there");
        }
    }

    private PenstockException unknown(String subject) {
        return new PenstockException(BAD_ARGUMENTS, subject + " has no replica " + SqlQuoting.string(statement.name()));
    }
}
