package dev.penstock.internal.commit;

import static dev.penstock.internal.error.ErrorCode.CANNOT_WRITE_TO_FILE;
import static dev.penstock.internal.error.ErrorCode.UNKNOWN_STATUS_OF_INSERT;

import dev.penstock.internal.catalog.Codec;
import dev.penstock.internal.catalog.Database;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.disk.DataDirectory;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import dev.penstock.internal.store.Outcome;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes commits, one at a time: sync the new files, commit in the store, publish the snapshot.
 *
 * <pre>
 * settled  to settled   the store applied or rejected the commit
 * settled  to in doubt  the store's answer was lost
 * in doubt to settled   the writer's entry was bumped and read; nothing is committed or deleted before
 * </pre>
 */
public final class Committer {
    private static final String STORE_ID = "/id";

    private record Doubt(long commit, Transaction transaction, List<Path> newFiles) {}

    private final MetaStore store;
    private final DataDirectory directory;
    private final PartFiles files;
    private final WriterEntry writer;
    private final UUID storeId;
    private final Snapshots snapshots;
    private final Lock lock = new ReentrantLock(true);
    private @Nullable Doubt doubt;

    /** Checks that the store and the directory belong together, and only then clears what a crash left behind. */
    public Committer(MetaStore store, DataDirectory directory, InstantSource clock) {
        this.store = store;
        this.directory = directory;
        this.files = directory.parts();
        this.writer = new WriterEntry(store);
        Optional<UUID> knownId = store.read(STORE_ID).map(entry -> UUID.fromString(entry.value()));
        directory.requireStore(knownId, writer.lastCommit());
        writer.bump();
        this.storeId = knownId.orElseGet(this::initialize);
        directory.adoptStore(storeId);
        this.snapshots = new Snapshots(Snapshot.load(store), files, clock);
        deleteOrphans();
    }

    private UUID initialize() {
        UUID id = UUID.randomUUID();
        Database first = new Database(UUID.randomUUID(), Database.DEFAULT, "", false);
        Outcome outcome = store.commit(List.of(
                writer.next(),
                new Operation.Put(STORE_ID, Operation.ABSENT, id.toString()),
                new Operation.Put(Key.of(first).path(), Operation.ABSENT, Codec.encode(first))));
        if (!(outcome instanceof Outcome.Applied)) {
            throw new PenstockException(CANNOT_WRITE_TO_FILE, "Cannot create the store: " + outcome);
        }
        writer.advanced();
        return id;
    }

    private void deleteOrphans() {
        Snapshot snapshot = snapshots.latest();
        Set<Path> named = new HashSet<>();
        for (Table table : snapshot.catalog().tablesEvenIfDetached()) {
            named.add(files.directory(table.id()));
            snapshot.partsEvenIfDetached(table).forEach(part -> named.add(files.path(table.id(), part.id())));
        }
        files.list().stream().filter(path -> !named.contains(path)).forEach(files::delete);
    }

    public UUID storeId() {
        return storeId;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    public Optional<Snapshot> commit(Consumer<Transaction> changes) {
        return commit(List.of(), changes);
    }

    /**
     * Takes the new files over: those that do not end up as parts are deleted.
     *
     * @param changes runs once, while no other commit can
     * @return the snapshot that the commit made, or nothing if a version check rejected it
     * @throws PenstockException UNKNOWN_STATUS_OF_INSERT if the commit may have landed; any other if it has not
     */
    public Optional<Snapshot> commit(List<Path> newFiles, Consumer<Transaction> changes) {
        // A crash may orphan a file, but never leaves a commit that names a lost one.
        deletingOnFailure(newFiles, () -> files.sync(newFiles));
        lock.lock();
        try {
            deletingOnFailure(newFiles, this::settle);
            Transaction transaction = new Transaction(snapshots.latest());
            deletingOnFailure(newFiles, () -> changes.accept(transaction));
            return send(transaction, newFiles) ? Optional.of(transaction.snapshot()) : Optional.empty();
        } finally {
            lock.unlock();
        }
    }

    private boolean send(Transaction transaction, List<Path> newFiles) {
        if (transaction.operations().isEmpty()) {
            return conclude(transaction, newFiles, true);
        }
        List<Operation> operations = new ArrayList<>(List.of(writer.next()));
        operations.addAll(transaction.operations());
        Doubt sent = new Doubt(writer.lastCommit() + 1, transaction, newFiles);
        doubt = sent;
        Outcome outcome = store.commit(operations);
        if (outcome instanceof Outcome.InDoubt lost) {
            requireLanded(sent, lost.cause());
            return true;
        }
        doubt = null;
        if (outcome instanceof Outcome.Applied) {
            writer.advanced();
        }
        return conclude(transaction, newFiles, outcome instanceof Outcome.Applied);
    }

    private void requireLanded(Doubt sent, Exception cause) {
        boolean landed;
        try {
            landed = resolve(sent);
        } catch (PenstockException e) {
            throw new PenstockException(
                    UNKNOWN_STATUS_OF_INSERT, "It is not known whether the change was stored. " + e.getMessage(), e);
        }
        if (!landed) {
            throw new PenstockException(
                    CANNOT_WRITE_TO_FILE, "The change was not stored: " + cause.getMessage(), cause);
        }
    }

    /** Finds out what became of a commit in doubt, so that the latest snapshot is what the store holds. */
    public void settle() {
        lock.lock();
        try {
            if (doubt != null) {
                resolve(doubt);
            }
        } finally {
            lock.unlock();
        }
    }

    private boolean resolve(Doubt sent) {
        writer.bump();
        doubt = null;
        return conclude(sent.transaction(), sent.newFiles(), writer.lastCommit() == sent.commit());
    }

    private boolean conclude(Transaction transaction, List<Path> newFiles, boolean landed) {
        Set<Path> kept = landed ? Set.copyOf(transaction.addedFiles(files)) : Set.of();
        if (landed) {
            directory.recordCommit(writer.lastCommit());
            snapshots.publish(transaction.snapshot(), transaction.removedFiles(files));
        }
        newFiles.stream().filter(file -> !kept.contains(file)).forEach(files::delete);
        return landed;
    }

    private void deletingOnFailure(List<Path> newFiles, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            newFiles.forEach(files::delete);
            throw e;
        }
    }
}
