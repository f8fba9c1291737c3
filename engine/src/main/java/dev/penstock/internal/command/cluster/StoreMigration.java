package dev.penstock.internal.command.cluster;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.KEEPER_EXCEPTION;

import com.google.common.collect.Streams;
import dev.penstock.PenstockException;
import dev.penstock.internal.command.define.KeeperPlacements;
import dev.penstock.internal.meta.catalog.DdlTask;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.KeeperPlacement;
import dev.penstock.internal.meta.catalog.NamedCollection;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.TableReplicas;
import dev.penstock.internal.meta.commit.CommitLog;
import dev.penstock.internal.meta.store.CommitOutcome;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.SqliteMetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.internal.parts.disk.DataDirectory;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.spi.Host;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Moves a lone node's store into an empty one. The head goes last and the old store is retired before it, so at no moment
 * can a node start from both, or from half of one. If it is cut short, it is run again.
 */
public record StoreMigration(DataDirectory directory, MetaStore target, Storages storages) {
    /** Holds the id of the store that is being copied. */
    static final String UNFINISHED = "/migration";

    private static final int BATCH_BYTES = 300_000;
    private static final int ENTRY_OVERHEAD_BYTES = 200;

    /** The node becomes the first replica of the cluster that the profile names. */
    public void run(Host.Profile profile) {
        boolean retired = Files.exists(directory.movedStoreFile()) && !Files.exists(directory.storeFile());
        if (!retired && !Files.exists(directory.storeFile())) {
            throw refusal(directory.root() + " holds no store of a lone node");
        }
        StoreHead head;
        try (MetaStore source = new SqliteMetaStore(retired ? directory.movedStoreFile() : directory.storeFile())) {
            Optional<StoreHead> found = CommitLog.head(source);
            directory.requireStore(retired ? found.map(old -> new StoreHead(old.store(), Long.MAX_VALUE)) : found);
            head = found.orElseThrow(() -> refusal("The store in " + directory.root() + " is empty"));
            target.catchUp();
            boolean begun = target.read(UNFINISHED)
                    .map(StoreEntry::value)
                    .equals(Optional.of(head.store().toString()));
            if (retired && !begun) {
                throw refusal(
                        "The store of " + directory.root() + " has already moved. Start the server with --keeper");
            }
            if (!retired) {
                copy(entries(source, profile), head, begun);
            }
        }
        if (!retired) {
            directory.retireStoreFile();
        }
        commit(List.of(
                new StoreOperation.Delete(UNFINISHED, 0),
                new StoreOperation.Put(StoreKey.HEAD.path(), StoreOperation.ABSENT, EntryCodec.encode(head))));
    }

    private void copy(List<StoreEntry> entries, StoreHead head, boolean begun) {
        if (begun) {
            inBatches(CommitLog.roots()
                    .flatMap(root -> target.list(root).stream())
                    .map(entry -> new StoreOperation.Delete(entry.path(), entry.version())));
        } else if (CommitLog.head(target).isPresent() || target.read(UNFINISHED).isPresent()) {
            throw refusal("This root of ZooKeeper is in use. Give --keeper an empty one");
        } else {
            commit(List.of(
                    new StoreOperation.Check(StoreKey.HEAD.path(), StoreOperation.ABSENT),
                    new StoreOperation.Put(
                            UNFINISHED, StoreOperation.ABSENT, head.store().toString())));
        }
        inBatches(entries.stream()
                .map(entry -> new StoreOperation.Put(entry.path(), StoreOperation.ABSENT, entry.value())));
    }

    private List<StoreEntry> entries(MetaStore source, Host.Profile profile) {
        Host lone = EntryCodec.decode(source.list(StoreKey.HOSTS.path()).get(0), Host.class);
        Host member = new Host(
                lone.id(), profile, lone.process(), lone.lowestReceipt(), true, lone.timeZone(), lone.partsDirectory());
        KeeperPlacements placements = new KeeperPlacements(Snapshot.empty(lone.id()), storages);
        for (StoreEntry entry : source.list(StoreKey.TABLES.path())) {
            Table table = EntryCodec.decode(entry, TableReplicas.class).any();
            KeeperPlacement before = placements.located(table, lone).placement();
            if (!before.equals(placements.located(table, member).placement())) {
                throw refusal("The path of %s was made for %s and its macros. Keep those, or create the table again"
                        .formatted(table.name(), lone.name()));
            }
        }
        if (!profile.protectsSecrets()) {
            requireNoSecrets(source);
        }
        String own = StoreKey.of(member).path();
        return CommitLog.roots()
                .flatMap(root -> source.list(root).stream())
                .map(entry -> entry.path().equals(own) ? new StoreEntry(own, EntryCodec.encode(member), 0) : entry)
                .flatMap(entry -> profile.protectsSecrets() ? Stream.of(entry) : withoutHistory(entry))
                .toList();
    }

    private static void requireNoSecrets(MetaStore source) {
        Stream<String> tables = EntryCodec.list(source, StoreKey.TABLES)
                .map(TableReplicas::any)
                .filter(table -> SecretMasking.areIn(table.name(), table.definition()))
                .map(table -> table.name().toString());
        Stream<String> collections = EntryCodec.list(source, StoreKey.COLLECTIONS)
                .filter(collection -> SecretMasking.areIn(collection.values()))
                .map(NamedCollection::toString);
        Stream<String> disks = EntryCodec.list(source, StoreKey.TABLE_DISKS)
                .filter(disk -> disk.values().containsKey("secret_access_key"))
                .map(disk -> "The disk of a table whose objects are yet to be deleted");
        Streams.concat(tables, collections, disks).findFirst().ifPresent(name -> {
            throw refusal(
                    name + " holds a secret, which would lie in ZooKeeper in the clear. Set PENSTOCK_CLUSTER_SECRET");
        });
    }

    /**
     * Past commits and finished tasks can hold the secrets of what has since been dropped. No node reads the journal from
     * before its start, but each entry must be there for the commit that deletes it.
     */
    private static Stream<StoreEntry> withoutHistory(StoreEntry entry) {
        if (entry.path().startsWith(CommitLog.ROOT + "/")) {
            return Stream.of(new StoreEntry(entry.path(), "", 0));
        }
        return entry.path().startsWith(StoreKey.TASKS.path() + "/")
                        && EntryCodec.decode(entry, DdlTask.class).isFinished()
                ? Stream.of()
                : Stream.of(entry);
    }

    private void inBatches(Stream<StoreOperation> operations) {
        List<StoreOperation> batch = new ArrayList<>();
        long bytes = 0;
        for (StoreOperation operation : operations.toList()) {
            batch.add(operation);
            bytes += ENTRY_OVERHEAD_BYTES
                    + (operation instanceof StoreOperation.Put put ? put.value().length() : 0);
            if (bytes >= BATCH_BYTES) {
                commit(List.copyOf(batch));
                batch.clear();
                bytes = 0;
            }
        }
        if (!batch.isEmpty()) {
            commit(batch);
        }
    }

    private void commit(List<StoreOperation> operations) {
        CommitOutcome outcome = target.commit(operations);
        if (!(outcome instanceof CommitOutcome.Applied)) {
            throw new PenstockException(KEEPER_EXCEPTION, "The move was cut short. Run it again: " + outcome);
        }
    }

    private static PenstockException refusal(String text) {
        return new PenstockException(BAD_ARGUMENTS, text);
    }
}
