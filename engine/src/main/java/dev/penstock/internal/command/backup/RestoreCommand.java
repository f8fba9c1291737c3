package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.CANNOT_RESTORE_TABLE;
import static dev.penstock.spi.ErrorCode.UNKNOWN_DATABASE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.command.alter.UncommittedParts;
import dev.penstock.internal.command.define.DdlCommands;
import dev.penstock.internal.command.define.Placements;
import dev.penstock.internal.command.define.SavedPosition;
import dev.penstock.internal.command.define.ViewBuilder;
import dev.penstock.internal.ingest.config.KafkaConfig;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.meta.catalog.Catalog;
import dev.penstock.internal.meta.catalog.KeeperPlacement;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.RefreshState;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.commit.Snapshots;
import dev.penstock.internal.meta.commit.Transaction;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.definition.BuiltInTable;
import dev.penstock.internal.table.lock.TableLocks;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One RESTORE. The files are copied first, under new ids, and one commit then adds the database with all that it holds.
 * What stands in the way is looked for before the copying, and again in the commit.
 */
final class RestoreCommand {
    private final Statement.Restore statement;
    private final BackupFiles files;
    private final QueryContext context;
    private final KafkaConfig kafkaConfig;
    private final BackupManifest inventory;
    private final List<Table> leftOut;
    private final boolean isRenamed;

    /** By the ids that they had. */
    private final Map<UUID, Table> tables = new HashMap<>();

    RestoreCommand(Statement.Restore statement, BackupFiles files, QueryContext context) throws IOException {
        this.statement = statement;
        this.files = files;
        this.context = context;
        this.kafkaConfig = KafkaStorage.config(context);
        BackupManifest whole = files.inventory();
        this.inventory = whole.except(statement.exceptTables());
        this.leftOut = whole.definitions()
                .filter(table -> statement.exceptTables().contains(table.name().table()))
                .toList();
        this.isRenamed = !statement.target().equals(statement.database());
        if (!inventory.database().equals(statement.database())) {
            throw new PenstockException(
                    UNKNOWN_DATABASE,
                    "The backup holds the database %1$s, and not %2$s. To rename it, use RESTORE DATABASE %1$s AS %3$s"
                            .formatted(
                                    SqlQuoting.name(inventory.database()),
                                    SqlQuoting.name(statement.database()),
                                    SqlQuoting.name(statement.target())));
        }
        DatabaseRename renaming = new DatabaseRename(whole, statement.target(), context.storages());
        inventory.definitions().forEach(saved -> tables.put(saved.id(), renewed(saved, renaming.of(saved))));
        inventory.definitions().forEach(this::nameInnerTable);
    }

    /** The value of {@code {uuid}} is the same on every replica that restores the backup under one name. */
    private Table renewed(Table saved, Definition definition) {
        UUID uuid = saved.placement().uuid();
        return new Table(
                        UUID.randomUUID(),
                        new TableName(statement.target(), saved.name().table()),
                        // Backups of the first release hold secrets.
                        context.snapshot().host().profile().protectsSecrets()
                                ? definition
                                : SecretMasking.removeFrom(definition),
                        saved.modified())
                .withSchemas(saved.schemas())
                .withDetached(
                        saved.detached() || saved.isPopulating() || readsElsewhere(saved) || wouldWriteTwice(saved))
                .withDormant(isStreaming(saved))
                .withPlacement(KeeperPlacement.of(
                        isRenamed ? UUID.nameUUIDFromBytes((uuid + statement.target()).getBytes(UTF_8)) : uuid,
                        saved.placement().onCluster()));
    }

    /** Such a view has missed what its source took since the backup, and no position can bring that back. */
    private boolean readsElsewhere(Table saved) {
        return saved.source().filter(this::isElsewhere).isPresent();
    }

    /** Whether it is a view into another database or into a topic, where its original still writes. */
    private boolean wouldWriteTwice(Table saved) {
        Predicate<TableName> isTopic = target ->
                context.catalog().find(target).filter(this::isStreaming).isPresent();
        return isRenamed
                && saved.target().stream().flatMap(this::withDestinations).anyMatch(isTopic.or(this::isElsewhere))
                && context.catalog().find(saved.name()).flatMap(Table::target).equals(saved.target());
    }

    /** A table, and those to which it passes its rows as a Buffer or a Distributed table. */
    private Stream<TableName> withDestinations(TableName table) {
        Set<TableName> reached = new HashSet<>();
        Optional<TableName> next = Optional.of(table);
        while (next.isPresent() && reached.add(next.get())) {
            next = context.catalog()
                    .find(next.get())
                    .flatMap(proxy -> context.storages().destination(proxy, context.snapshot()));
        }
        return reached.stream().filter(name -> context.catalog().find(name).isPresent() || name.equals(table));
    }

    private boolean isElsewhere(TableName table) {
        return !inventory.database().equals(table.database());
    }

    private void nameInnerTable(Table view) {
        inventory
                .definitions()
                .filter(table -> view.inner().equals(Optional.of(table.name())))
                .forEach(inner -> tables.put(
                        inner.id(),
                        restored(inner).withName(restored(view).inner().orElseThrow())));
    }

    private Table restored(Table saved) {
        return requireNonNull(tables.get(saved.id()));
    }

    void run() throws IOException {
        requireWholeGroups(context.snapshot());
        inventory.tables().forEach(saved -> placed(saved, context.snapshot()));
        try (UncommittedParts newFiles = new UncommittedParts(context)) {
            if (statement.structureOnly()) {
                newFiles.commit(this::addTo);
                return;
            }
            Map<StoreKey<Part>, Part> parts = new LinkedHashMap<>();
            for (BackupManifest.SavedTable saved : inventory.tables()) {
                copy(saved, newFiles, parts);
            }
            commitWithLetters(newFiles, transaction -> parts.forEach(transaction::put));
        } catch (PenstockException e) {
            tables.values().forEach(table -> context.parts().deleteTable(table.id()));
            throw e;
        }
    }

    /** Parts keep their block numbers, which decide which row is the last, and which token goes with which part. */
    private void copy(BackupManifest.SavedTable saved, UncommittedParts newFiles, Map<StoreKey<Part>, Part> parts)
            throws IOException {
        UUID table = restored(saved.table()).id();
        for (Part part : saved.allParts().toList()) {
            context.job().requireNotCancelled();
            Instant created = Instant.ofEpochMilli(part.createdMillis());
            Part copy = newFiles.add(files.copy(part, table, context.parts()))
                    .asPart(part.firstBlock(), part.lastBlock(), part.level(), created)
                    .withHolders(List.of(context.snapshot().hostId()));
            StoreKey<Part> key = saved.detachedParts().contains(part)
                    ? StoreKey.detached(table).child(copy.id())
                    : StoreKey.of(copy);
            parts.put(key, copy);
        }
    }

    private void commitWithLetters(UncommittedParts newFiles, Consumer<Transaction> parts) throws IOException {
        try (TableLocks.TableLock lock = context.transactions()
                .lock(Set.of(BuiltInTable.DEAD_LETTERS.in(context.snapshot()).id()))) {
            lock.awaitMerges();
            try (Snapshots.Pin pin = context.transactions().pin()) {
                Consumer<Transaction> letters = new DeadLetterBackup(context.over(pin.snapshot()))
                        .restore(
                                inventory.deadLetters(),
                                leftOut,
                                statement.target(),
                                Maps.filterValues(tables, this::isStreaming),
                                files,
                                newFiles);
                newFiles.commit(letters.andThen(parts).andThen(this::addTo));
            }
        }
    }

    /** This comes before the other refusals, whose advice to drop a table would be wrong here. */
    private void requireWholeGroups(Snapshot snapshot) {
        if (statement.structureOnly()) {
            return;
        }
        RestoreConflicts neighbours = new RestoreConflicts(snapshot, kafkaConfig, context.storages());
        OtherReaders readers = new OtherReaders(snapshot, kafkaConfig, context.storages());
        for (BackupManifest.SavedTable saved : inventory.tables()) {
            readers.requireNone(neighbours.located(apart(saved, neighbours)), saved, List.copyOf(tables.values()));
        }
    }

    private Table apart(BackupManifest.SavedTable saved, RestoreConflicts neighbours) {
        return isRenamed ? neighbours.apart(restored(saved.table()), saved.positions()) : restored(saved.table());
    }

    List<String> missingSecrets() {
        return tables.values().stream()
                .flatMap(table -> context.storages().find(table).stream()
                        .flatMap(storage -> storage.missingSecrets(table, context).stream()))
                .toList();
    }

    private boolean isStreaming(Table table) {
        return context.storages().has(table, Storage.Feature.STREAMING);
    }

    private Table placed(BackupManifest.SavedTable saved, Snapshot snapshot) {
        Table table = restored(saved.table());
        if (snapshot.catalog().tableEvenIfDetached(table.name()).isPresent()) {
            throw new PenstockException(
                    CANNOT_RESTORE_TABLE,
                    "Table " + table.name() + " already exists. Drop it, or restore AS another database");
        }
        RestoreConflicts neighbours = new RestoreConflicts(snapshot, kafkaConfig, context.storages());
        table = apart(saved, neighbours);
        if (!statement.structureOnly()) {
            neighbours.requireAlone(neighbours.located(table), saved.positions());
        }
        KeeperPlacement given = table.placement();
        table = new Placements(snapshot, context.storages()).place(table, Optional.of(given.uuid()), Optional.empty());
        return table.withPlacement(
                given.at(table.placement().path(), table.placement().replica()));
    }

    private void addTo(Transaction transaction) {
        Snapshot before = transaction.snapshot();
        requireWholeGroups(before);
        if (before.catalog().databaseEvenIfDetached(statement.target()).isEmpty()) {
            transaction.createDatabase(statement.target(), inventory.comment(), false);
        }
        for (BackupManifest.SavedTable saved : inventory.tables()) {
            Table table = placed(saved, before);
            transaction.put(table);
            if (table.refresh().isPresent()) {
                transaction.put(StoreKey.REFRESHES.child(table.id()), RefreshState.idleFrom(context.now()));
            }
            if (!statement.structureOnly()) {
                fill(table, saved, transaction);
            }
        }
        Catalog after = transaction.snapshot().catalog();
        after.database(statement.target());
        tables.values().forEach(table -> ViewBuilder.requireNoLoop(table, after));
        DdlCommands.recordReaders(transaction);
    }

    private void fill(Table table, BackupManifest.SavedTable saved, Transaction transaction) {
        if (saved.lastBlock() > 0) {
            transaction.put(StoreKey.lastBlock(table.id()), saved.lastBlock());
        }

        saved.tokens()
                .forEach((name, page) ->
                        transaction.put(StoreKey.tokens(table.id()).child(name), page));
        saved.rows()
                .forEach((key, row) ->
                        transaction.put(StoreKey.rows(table.placement().path()).child(key), row));
        if (isStreaming(table)) {
            SavedPosition.restore(
                    saved.positions(), KafkaTable.of(table, transaction.snapshot(), kafkaConfig), transaction);
        }
    }
}
