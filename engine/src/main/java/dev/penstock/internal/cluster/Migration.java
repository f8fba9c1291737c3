package dev.penstock.internal.cluster;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.KEEPER_EXCEPTION;

import dev.penstock.internal.catalog.Codec;
import dev.penstock.internal.catalog.Head;
import dev.penstock.internal.catalog.Host;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.NamedCollection;
import dev.penstock.internal.catalog.Replicas;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.catalog.Task;
import dev.penstock.internal.commit.Journal;
import dev.penstock.internal.define.Placements;
import dev.penstock.internal.disk.DataDirectory;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.node.Storages;
import dev.penstock.internal.print.Secrets;
import dev.penstock.internal.store.Entry;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.Outcome;
import dev.penstock.internal.store.SqliteMetaStore;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Moves a lone node's store into an empty one. The head goes last and the old store is retired before it, so at no moment
 * can a node start from both, or from half of one. If it is cut short, it is run again.
 */
public final class Migration {
    /** Holds the id of the store that is being copied. */
    static final String UNFINISHED = "/migration";

    private static final int BATCH_BYTES = 300_000;
    private static final int ENTRY_OVERHEAD_BYTES = 200;

    private final DataDirectory directory;
    private final MetaStore target;
    private final Storages storages;

    public Migration(DataDirectory directory, MetaStore target, Storages storages) {
        this.storages = storages;
        this.directory = directory;
        this.target = target;
    }

    /** The node becomes the first replica of the cluster that the profile names. */
    public void run(Host.Profile profile) {
        boolean retired = Files.exists(directory.movedStoreFile()) && !Files.exists(directory.storeFile());
        if (!retired && !Files.exists(directory.storeFile())) {
            throw refusal(directory.root() + " holds no store of a lone node");
        }
        Head head;
        try (MetaStore source = new SqliteMetaStore(retired ? directory.movedStoreFile() : directory.storeFile())) {
            Optional<Head> found = Journal.head(source);
            directory.requireStore(
                    found.map(Head::store),
                    retired ? Long.MAX_VALUE : found.map(Head::commit).orElse(0L));
            head = found.orElseThrow(() -> refusal("The store in " + directory.root() + " is empty"));
            target.catchUp();
            boolean begun = target.read(UNFINISHED)
                    .map(Entry::value)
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
                new Operation.Delete(UNFINISHED, 0),
                new Operation.Put(Key.HEAD.path(), Operation.ABSENT, Codec.encode(head))));
    }

    private void copy(List<Entry> entries, Head head, boolean begun) {
        if (begun) {
            inBatches(roots().flatMap(root -> target.list(root).stream())
                    .map(entry -> new Operation.Delete(entry.path(), entry.version())));
        } else if (Journal.head(target).isPresent() || target.read(UNFINISHED).isPresent()) {
            throw refusal("This root of ZooKeeper is in use. Give --keeper an empty one");
        } else {
            commit(List.of(
                    new Operation.Check(Key.HEAD.path(), Operation.ABSENT),
                    new Operation.Put(UNFINISHED, Operation.ABSENT, head.store().toString())));
        }
        inBatches(entries.stream().map(entry -> new Operation.Put(entry.path(), Operation.ABSENT, entry.value())));
    }

    private static Stream<String> roots() {
        return Stream.concat(Key.ROOTS.stream().map(Key::path), Stream.of(Journal.ROOT));
    }

    private List<Entry> entries(MetaStore source, Host.Profile profile) {
        Host lone = Codec.decode(source.list(Key.HOSTS.path()).get(0), Host.class);
        Host member = new Host(lone.id(), profile, lone.process(), lone.lowestReceipt(), true);
        Placements placements = new Placements(Snapshot.empty(lone.id()), storages);
        for (Entry entry : source.list(Key.TABLES.path())) {
            Table table = Codec.decode(entry, Replicas.class).any();
            if (!placements
                    .located(table, lone)
                    .placement()
                    .equals(placements.located(table, member).placement())) {
                throw refusal("The path of %s was made for %s and its macros. Keep those, or create the table again"
                        .formatted(table.name(), lone.name()));
            }
        }
        if (!profile.protectsSecrets()) {
            requireNoSecrets(source);
        }
        String own = Key.of(member).path();
        return roots().flatMap(root -> source.list(root).stream())
                .map(entry -> entry.path().equals(own) ? new Entry(own, Codec.encode(member), 0) : entry)
                .flatMap(entry -> profile.protectsSecrets() ? Stream.of(entry) : withoutHistory(entry))
                .toList();
    }

    private static void requireNoSecrets(MetaStore source) {
        Stream<String> tables = source.list(Key.TABLES.path()).stream()
                .map(entry -> Codec.decode(entry, Replicas.class).any())
                .filter(table -> Secrets.areIn(table.name(), table.definition()))
                .map(table -> table.name().toString());
        Stream<String> collections = source.list(Key.COLLECTIONS.path()).stream()
                .map(entry -> Codec.decode(entry, NamedCollection.class))
                .filter(collection -> Secrets.areIn(collection.values()))
                .map(NamedCollection::toString);
        Stream.concat(tables, collections).findFirst().ifPresent(name -> {
            throw refusal(
                    name + " holds a secret, which would lie in ZooKeeper in the clear. Set PENSTOCK_CLUSTER_SECRET");
        });
    }

    /**
     * Past commits and finished tasks can hold the secrets of what has since been dropped. No node reads the journal from
     * before its start, but each entry must be there for the commit that deletes it.
     */
    private static Stream<Entry> withoutHistory(Entry entry) {
        if (entry.path().startsWith(Journal.ROOT + "/")) {
            return Stream.of(new Entry(entry.path(), "", 0));
        }
        return entry.path().startsWith(Key.TASKS.path() + "/")
                        && Codec.decode(entry, Task.class).isFinished()
                ? Stream.of()
                : Stream.of(entry);
    }

    private void inBatches(Stream<Operation> operations) {
        List<Operation> batch = new ArrayList<>();
        long bytes = 0;
        for (Operation operation : operations.toList()) {
            batch.add(operation);
            bytes += ENTRY_OVERHEAD_BYTES
                    + (operation instanceof Operation.Put put ? put.value().length() : 0);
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

    private void commit(List<Operation> operations) {
        Outcome outcome = target.commit(operations);
        if (!(outcome instanceof Outcome.Applied)) {
            throw new PenstockException(KEEPER_EXCEPTION, "The move was cut short. Run it again: " + outcome);
        }
    }

    private static PenstockException refusal(String text) {
        return new PenstockException(BAD_ARGUMENTS, text);
    }
}
