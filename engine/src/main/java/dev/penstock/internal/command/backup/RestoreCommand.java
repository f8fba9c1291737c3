package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.UNKNOWN_DATABASE;

import dev.penstock.PenstockException;
import dev.penstock.internal.command.alter.UncommittedParts;
import dev.penstock.internal.command.backup.BackupInventory.SavedNode;
import dev.penstock.internal.command.backup.files.BackupFolders;
import dev.penstock.internal.command.cluster.ReplicaBootstrap;
import dev.penstock.internal.command.define.BackedUpPosition;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.command.define.ViewBuilder;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * One RESTORE. The files are copied first, under new ids, and one commit then adds the database to all nodes, with all
 * that it holds. What stands in the way is looked for before the copying, and again in the commit.
 */
final class RestoreCommand {
    private final Statement.Restore statement;
    private final BackupFolders folders;
    private final QueryContext context;
    private final BackupChain.Link backup;
    private final BackupInventory whole;
    private final List<SavedNode> covered;
    private final List<RestoredNode> nodes = new ArrayList<>();

    /** The tables as the snapshot of the statement's start has placed them. */
    private final List<RestoredTable> planned;

    RestoreCommand(Statement.Restore statement, BackupFolders folders, QueryContext context) throws IOException {
        this.statement = statement;
        this.folders = folders;
        this.context = context;
        this.backup = BackupChain.read(folders.named(statement.name()));
        this.whole = backup.contents().inventory();
        if (!whole.database().equals(statement.database())) {
            throw new PenstockException(
                    UNKNOWN_DATABASE,
                    "The backup holds the database %1$s, and not %2$s. To rename it, use RESTORE DATABASE %1$s AS %3$s"
                            .formatted(
                                    SqlQuoting.name(whole.database()),
                                    SqlQuoting.name(statement.database()),
                                    SqlQuoting.name(statement.target())));
        }
        Snapshot snapshot = context.snapshot();
        RestoreLayout layout = new RestoreLayout(whole.except(statement.exceptTables()), statement.scope(), snapshot);
        DatabaseRename renaming = new DatabaseRename(whole, statement.target(), context.storages());
        Map<UUID, BackedUpTable> contents = whole.tablesById();
        layout.nodes()
                .forEach((host, saved) -> nodes.add(new RestoredNode(
                        statement, saved.tables(), contents, renaming, context.asOtherNode(snapshot.as(host.id())))));
        this.covered = layout.coveredNodes();
        this.planned = place(snapshot);
    }

    private List<RestoredTable> place(Snapshot before) {
        boolean hasRows = !statement.scope().structureOnly();
        if (nodes.stream().anyMatch(node -> before.get(StoreKey.of(node.host())).isEmpty())) {
            throw Committer.changedMeanwhile();
        }
        if (hasRows) {
            // This comes before the other refusals, whose advice to drop a table would be wrong here.
            Set<String> names = covered.stream().map(SavedNode::name).collect(Collectors.toSet());
            nodes.forEach(node -> node.requireWholeGroups(before, hostIds(), names));
        }
        List<RestoredTable> tables = new ArrayList<>();
        Snapshot assumed = before;
        for (RestoredNode node : nodes) {
            List<RestoredTable> own = node.place(before, assumed);
            tables.addAll(own);
            assumed = assuming(own, assumed);
        }
        if (hasRows && nodes.size() > 1) {
            new RestoreMacroCheck(before, KafkaStorage.config(context)).require(tables);
        }
        return tables;
    }

    private Set<UUID> hostIds() {
        return nodes.stream().map(node -> node.host().id()).collect(Collectors.toSet());
    }

    private static Snapshot assuming(List<RestoredTable> tables, Snapshot snapshot) {
        Snapshot assumed = snapshot;
        for (RestoredTable restored : tables) {
            Table table = restored.table();
            assumed = assumed.with(
                    StoreKey.of(table), assumed.as(restored.host().id()).entryWith(table), 0);
        }
        return assumed;
    }

    void run() throws IOException {
        if (statement.scope().structureOnly()) {
            context.job().requireNotCancelled();
            context.transactions().commitOrFail(this::addTo);
            return;
        }
        List<RestoredTable> tables = distinct(planned);
        Map<UUID, BackupFiles> sources = new BackupChain(folders)
                .locate(
                        tables.stream()
                                .flatMap(table -> table.contents().allParts())
                                .map(Part::id)
                                .collect(Collectors.toSet()),
                        backup,
                        Optional.ofNullable(statement.base()).map(folders::named));
        try (UncommittedParts newFiles = new UncommittedParts(context)) {
            RestoredParts parts =
                    new RestoredParts(sources, newFiles, context.over(assuming(planned, context.snapshot())));
            for (RestoredTable table : tables) {
                parts.copy(table);
            }
            commitWithLetters(newFiles, parts::addTo);
        } finally {
            Snapshot latest = context.transactions().latest();
            tables.stream()
                    .map(table -> table.table().id())
                    .filter(id -> latest.table(id).isEmpty())
                    .forEach(context.parts()::deleteTable);
        }
    }

    /** With one replica of each table. */
    private static List<RestoredTable> distinct(List<RestoredTable> tables) {
        Set<UUID> seen = new HashSet<>();
        return tables.stream().filter(table -> seen.add(table.table().id())).toList();
    }

    private void commitWithLetters(UncommittedParts newFiles, Consumer<Transaction> parts) throws IOException {
        Map<UUID, Table> successors = successors();
        List<Table> leftOut = whole.definitions()
                .filter(table -> !successors.containsKey(table.id()))
                .toList();
        try (TableLocks.TableLock lock = context.transactions()
                .lock(Set.of(BuiltInTable.DEAD_LETTERS.in(context.snapshot()).id()))) {
            lock.awaitMerges();
            try (Snapshots.Pin pin = context.transactions().pin()) {
                Consumer<Transaction> letters = new DeadLetterBackup(context.over(pin.snapshot()))
                        .restore(
                                whole.deadLetters(), leftOut, statement.target(), successors, backup.files(), newFiles);
                newFiles.commit(letters.andThen(this::addTo).andThen(parts));
            }
        }
    }

    /** The restored Kafka tables, by the ids of those whose letters they take over. That includes replicas without a node. */
    private Map<UUID, Table> successors() {
        Map<UUID, Table> successors = new HashMap<>();
        for (Table saved : KafkaStorage.among(covered.stream().flatMap(node -> node.tables().stream()))
                .toList()) {
            planned.stream()
                    .filter(restored -> restored.original().name().equals(saved.name()))
                    .min(Comparator.comparing(
                            restored -> !restored.original().id().equals(saved.id())))
                    .ifPresent(restored -> successors.put(saved.id(), restored.table()));
        }
        return successors;
    }

    List<String> missingSecrets() {
        Snapshot latest = context.transactions().latest();
        return planned.stream()
                .flatMap(restored -> context.storages().find(restored.table()).stream()
                        .flatMap(storage -> storage
                                .missingSecrets(
                                        restored.table(),
                                        context.asOtherNode(
                                                latest.as(restored.host().id())))
                                .stream()))
                .distinct()
                .toList();
    }

    private void addTo(Transaction transaction) {
        List<RestoredTable> tables = place(transaction.snapshot());
        for (RestoredNode node : nodes) {
            transaction.as(
                    node.host().id(),
                    () -> define(
                            tables.stream()
                                    .filter(restored -> restored.host().equals(node.host()))
                                    .map(RestoredTable::table)
                                    .toList(),
                            transaction));
        }
        if (nodes.isEmpty()) {
            createDatabase(transaction);
        } else if (!statement.scope().structureOnly()) {
            distinct(tables).forEach(table -> fill(table, transaction));
            transaction.snapshot().hosts().stream()
                    .filter(host -> !hostIds().contains(host.id()))
                    .forEach(host -> transaction.as(host.id(), () -> extendTo(host, tables, transaction)));
        }
    }

    private void define(List<Table> tables, Transaction transaction) {
        createDatabase(transaction);
        for (Table table : tables) {
            transaction.put(table);
            if (table.refresh().isPresent()) {
                transaction.put(StoreKey.REFRESHES.child(table.id()), RefreshState.idleFrom(context.now()));
            }
        }
        Catalog after = transaction.snapshot().catalog();
        tables.forEach(table -> ViewBuilder.requireNoLoop(table, after));
        DdlCommands.recordReaders(transaction);
    }

    /** It fails for one that is detached. */
    private void createDatabase(Transaction transaction) {
        if (transaction
                .snapshot()
                .catalog()
                .databaseEvenIfDetached(statement.target())
                .isEmpty()) {
            transaction.createDatabase(statement.target(), whole.comment(), false);
        }
        transaction.snapshot().catalog().database(statement.target());
    }

    private void fill(RestoredTable restored, Transaction transaction) {
        Table table = restored.table();
        BackedUpTable saved = restored.contents();
        if (saved.lastBlock() > 0) {
            transaction.put(StoreKey.lastBlock(table.id()), saved.lastBlock());
        }
        saved.tokens()
                .forEach((name, page) ->
                        transaction.put(StoreKey.tokens(table.id()).child(name), page));
        saved.rows()
                .forEach((key, row) ->
                        transaction.put(StoreKey.rows(table.placement().path()).child(key), row));
        if (context.storages().has(table, Storage.Feature.STREAMING)) {
            Snapshot theirs = transaction.snapshot().as(restored.host().id());
            BackedUpPosition.restore(
                    saved.positions(), KafkaTable.of(table, theirs, KafkaStorage.config(context)), transaction);
        }
    }

    /**
     * A node beyond those of the backup gets the tables of ON CLUSTER, as it would have if it had joined after the restore.
     * One that has tables in the database is left alone, and so are the other shards when one shard is restored.
     */
    private void extendTo(Host host, List<RestoredTable> tables, Transaction transaction) {
        Predicate<Host> isOfShard =
                other -> other.profile().shard().equals(host.profile().shard());
        Host model = nodes.stream()
                .map(RestoredNode::host)
                .filter(isOfShard)
                .findFirst()
                .orElse(nodes.get(0).host());
        Statement.Restore.Scope scope = statement.scope();
        List<Table> wanted = tables.stream()
                .filter(restored -> restored.host().equals(model))
                .map(RestoredTable::table)
                .filter(table -> !Table.isInner(table.name()))
                // The first release restored each node by itself.
                .filter(table -> scope.onCluster() || (table.placement().onCluster() && whole.nodes() != null))
                .toList();
        if (!wanted.isEmpty()
                && (scope.shardInBackup() == 0 || isOfShard.test(model))
                && transaction
                        .snapshot()
                        .catalog()
                        .tablesEvenIfDetached(statement.target())
                        .isEmpty()) {
            createDatabase(transaction);
            wanted.forEach(
                    table -> ReplicaBootstrap.copy(table.id(), model, transaction, context.storages(), context.now()));
            DdlCommands.recordReaders(transaction);
        }
    }
}
