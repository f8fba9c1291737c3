package dev.penstock.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.catalog.Codec;
import dev.penstock.internal.catalog.Key;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Snapshot;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.disk.PartFiles;
import dev.penstock.internal.store.Operation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The changes of one commit. A change that rests on something read earlier passes the version that it read, and the
 * store rejects the commit if that has moved. That is the only fence.
 */
public final class Transaction {
    private final List<Operation> operations = new ArrayList<>();
    private final List<Part> addedParts = new ArrayList<>();
    private final List<Part> removedParts = new ArrayList<>();
    private final List<Table> removedTables = new ArrayList<>();
    private Snapshot snapshot;

    Transaction(Snapshot latest) {
        this.snapshot = latest;
    }

    /** The latest state, with the changes so far. */
    public Snapshot snapshot() {
        return snapshot;
    }

    public void check(Key<?> key, long version) {
        operations.add(new Operation.Check(key.path(), version));
    }

    public <T> void put(Key<T> key, T value) {
        put(key, snapshot.version(key), value);
    }

    public <T> void put(Key<T> key, long version, T value) {
        operations.add(new Operation.Put(key.path(), version, Codec.encode(requireNonNull(value))));
        snapshot = snapshot.with(key, value);
    }

    public void remove(Key<?> key) {
        if (snapshot.version(key) != Operation.ABSENT) {
            remove(key, snapshot.version(key));
        }
    }

    public void add(Part part) {
        put(Key.of(part), Operation.ABSENT, part);
        addedParts.add(part);
    }

    /** A part is never updated, so the commit is rejected exactly if the part is gone. */
    public void remove(Part part) {
        remove(Key.of(part), 0);
        removedParts.add(part);
    }

    /** Gives out a table's next block number. */
    public long nextBlock(UUID table) {
        long block = snapshot.get(Key.lastBlock(table)).orElse(0L) + 1;
        put(Key.lastBlock(table), block);
        return block;
    }

    public void detach(Part part) {
        remove(Key.of(part), 0);
        put(detachedKey(part), Operation.ABSENT, part);
    }

    /** The part comes back as the newest. The table's version moves, to reject a merge that knew its earlier blocks. */
    public void attach(Part detached) {
        Key<Table> table = Key.TABLES.child(detached.table());
        put(table, snapshot.get(table).orElseThrow());
        remove(detachedKey(detached), 0);
        put(Key.of(detached), Operation.ABSENT, detached.asBlock(nextBlock(detached.table())));
    }

    public void removeDetached(Part part) {
        remove(detachedKey(part), 0);
        removedParts.add(part);
    }

    private static Key<Part> detachedKey(Part part) {
        return Key.detached(part.table()).child(part.id());
    }

    /** Removes a table with all that belongs to it. */
    public void remove(Table table) {
        snapshot.parts(table).forEach(this::remove);
        snapshot.detachedParts(table).forEach(this::removeDetached);
        snapshot.below(Key.tokens(table.id())).keySet().forEach(this::remove);
        List.of(Key.lastBlock(table.id()), Key.readers(table.id()), Key.of(table))
                .forEach(this::remove);
        removedTables.add(table);
    }

    private void remove(Key<?> key, long version) {
        operations.add(new Operation.Delete(key.path(), version));
        snapshot = snapshot.without(key);
    }

    List<Operation> operations() {
        return operations;
    }

    List<Path> addedFiles(PartFiles files) {
        return addedParts.stream()
                .map(part -> files.path(part.table(), part.id()))
                .toList();
    }

    /** Files first, then the directories that held them. */
    List<Path> removedFiles(PartFiles files) {
        return Stream.concat(
                        removedParts.stream().map(part -> files.path(part.table(), part.id())),
                        removedTables.stream().map(table -> files.directory(table.id())))
                .toList();
    }
}
