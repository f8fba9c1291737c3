package dev.penstock.internal.meta.commit;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.meta.catalog.Database;
import dev.penstock.internal.meta.catalog.DiskParameters;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.ObsoleteObject;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.PartSourceOffsets;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreHead;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.meta.catalog.position.OffsetRange;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.spi.PartId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The changes of one commit. A change that rests on something read earlier passes the version that it read, and the
 * store rejects the commit if that has moved. That is the only fence.
 */
public final class Transaction {

    private final List<StoreOperation> operations = new ArrayList<>();
    private final Map<String, Integer> lastPuts = new HashMap<>();
    private final Map<String, CommitLog.Change> changes = new LinkedHashMap<>();
    private final Map<UUID, List<UUID>> holders = new HashMap<>();
    private final Map<UUID, Part.StoredObject> objects = new HashMap<>();
    private final List<Part> addedParts = new ArrayList<>();
    private final List<Part> removedParts = new ArrayList<>();
    private final Set<UUID> partsOfKnownLineage = new HashSet<>();
    private final List<OffsetRange> offsets = new ArrayList<>();
    private final long headVersion;
    private Snapshot snapshot;
    private Function<Part, Optional<PartSourceOffsets>> streamed = part -> Optional.empty();
    private boolean postponed;
    private boolean stale;

    Transaction(Snapshot latest) {
        this.snapshot = latest;
        this.headVersion = latest.version(StoreKey.HEAD);
    }

    /** A transaction that is never committed. It shows what the snapshot would be after some changes. */
    public static Transaction trial(Snapshot snapshot) {
        return new Transaction(snapshot);
    }

    /** A transaction whose changes follow these in the same commit. This one stays as it is. */
    Transaction continued() {
        Transaction next = new Transaction(snapshot);
        next.operations.addAll(operations);
        next.changes.putAll(changes);
        return next;
    }

    /** The latest state, with the changes so far. */
    public Snapshot snapshot() {
        return snapshot;
    }

    /** Makes changes to another node's catalog. */
    public void as(UUID host, Runnable work) {
        UUID own = snapshot.hostId();
        snapshot = snapshot.as(host);
        work.run();
        snapshot = snapshot.as(own);
    }

    /** Nothing is committed now, and the changes are worked out again in a moment. */
    public void postpone() {
        postponed = true;
    }

    public void check(StoreKey<?> key, long version) {
        stale |= version != snapshot.version(key);
        operations.add(new StoreOperation.Check(key.path(), version));
    }

    public <T> void put(StoreKey<T> key, T value) {
        put(key, snapshot.version(key), value);
    }

    /** An entry that is put again and again is sent once. */
    public <T> void put(StoreKey<T> key, long version, T value) {
        stale |= version != snapshot.version(key);
        String text = EntryCodec.encode(requireNonNull(value));
        Integer earlier = lastPuts.get(key.path());
        if (earlier != null && version == snapshot.version(key)) {
            operations.set(
                    earlier,
                    new StoreOperation.Put(key.path(), operations.get(earlier).expectedVersion(), text));
            snapshot = snapshot.with(key, value, version);
        } else {
            lastPuts.put(key.path(), operations.size());
            operations.add(new StoreOperation.Put(key.path(), version, text));
            snapshot = snapshot.with(key, value, version + 1);
        }
        changes.put(key.path(), new CommitLog.Change(key.path(), text, snapshot.version(key)));
        // A part that is detached, attached or published only changes its entry, and keeps its object.
        if (value instanceof Part part && !part.isOnLocalDisk()) {
            remove(StoreKey.OBSOLETE_OBJECTS.child(part.id()));
        }
    }

    public void remove(StoreKey<?> key) {
        if (snapshot.version(key) != StoreOperation.ABSENT) {
            remove(key, snapshot.version(key));
        }
    }

    /** However a part's entry goes, the same commit enters its object as obsolete. */
    public void remove(StoreKey<?> key, long version) {
        if (snapshot.get(key).orElse(null) instanceof Part part && part.object() != null) {
            put(
                    StoreKey.OBSOLETE_OBJECTS.child(part.id()),
                    new ObsoleteObject(
                            part.file(), part.object(), snapshot.head().commit() + 1, snapshot.hostId()));
        }
        stale |= version != snapshot.version(key);
        lastPuts.remove(key.path());
        operations.add(new StoreOperation.Delete(key.path(), version));
        snapshot = snapshot.without(key.path());
        changes.put(key.path(), new CommitLog.Change(key.path(), null, StoreOperation.ABSENT));
    }

    public void put(Table table) {
        put(StoreKey.of(table), snapshot.entryWith(table));
    }

    /** Adds a database to this node. */
    public void createDatabase(String name, String comment, boolean detached) {
        Database database = new Database(UUID.randomUUID(), snapshot.hostId(), name, comment, detached);
        put(StoreKey.of(database), database);
    }

    /** Says which nodes have synced a file, for the part that it becomes. */
    public void recordHolders(PartId file, List<UUID> hosts) {
        holders.put(file.part(), hosts);
    }

    /** Says where a file has been uploaded, for the part that it becomes. */
    public void recordObject(PartId file, Part.StoredObject object) {
        objects.put(file.part(), object);
    }

    /** The new part with its holders or its object. */
    public Part located(Part part) {
        Part.StoredObject object = objects.get(part.id());
        return object == null ? part.withHolders(requireNonNull(holders.get(part.id()))) : part.withObject(object);
    }

    /** Says which messages the new parts' rows came from. */
    public void recordOffsets(OffsetRange range) {
        offsets.add(range);
    }

    public List<OffsetRange> offsets() {
        return offsets;
    }

    /** Says how the new parts could be computed again. It is asked only about those that get too few copies. */
    public void recordStreamed(Function<Part, Optional<PartSourceOffsets>> ofNewPart) {
        streamed = ofNewPart;
    }

    public Optional<PartSourceOffsets> streamed(Part added) {
        return streamed.apply(added);
    }

    /** With their holders. */
    public List<Part> addedParts() {
        return addedParts;
    }

    /** Also those that were only detached or attached. */
    public List<Part> removedParts() {
        return removedParts;
    }

    public void add(Part part) {
        add(StoreKey.of(part), part);
    }

    /** The part stays hidden until its replay ends. */
    void addReplayed(Part part) {
        add(StoreKey.replayed(part.table()).child(part.id()), part);
    }

    private void add(StoreKey<Part> key, Part part) {
        Part held = located(part);
        put(key, StoreOperation.ABSENT, held);
        addedParts.add(held);
    }

    /** A part is never updated, so the commit is rejected exactly if the part is gone. */
    public void remove(Part part) {
        remove(StoreKey.of(part), 0);
        removedParts.add(part);
    }

    /** The parts that come or go in a way that {@link LineageRecorder} has been told of. */
    Set<UUID> partsOfKnownLineage() {
        return partsOfKnownLineage;
    }

    /** Gives out a table's next block number. */
    public long nextBlock(UUID table) {
        long block = snapshot.get(StoreKey.lastBlock(table)).orElse(0L) + 1;
        put(StoreKey.lastBlock(table), block);
        return block;
    }

    public void detach(Part part) {
        remove(part);
        put(detachedKey(part), StoreOperation.ABSENT, part);
    }

    /** The part comes back as the newest. The table's version moves, to reject a merge that knew its earlier blocks. */
    public void attach(Part detached) {
        put(snapshot.table(detached.table()).orElseThrow());
        removeDetached(detached);
        put(StoreKey.of(detached), StoreOperation.ABSENT, detached.asBlock(nextBlock(detached.table())));
    }

    public void removeDetached(Part part) {
        remove(detachedKey(part), 0);
        removedParts.add(part);
    }

    private static StoreKey<Part> detachedKey(Part part) {
        return StoreKey.detached(part.table()).child(part.id());
    }

    /** Removes a table from this node. Its parts go with its last replica. */
    public void remove(Table table) {
        remove(StoreKey.readers(table.id(), snapshot.hostId()));
        if (snapshot.isShared(table.id())) {
            put(
                    StoreKey.of(table),
                    snapshot.get(StoreKey.of(table)).orElseThrow().without(snapshot.hostId()));
            return;
        }
        removeContents(table.id());
        // The keys may have been changed since they were copied.
        StoreKey<DiskParameters> disk = StoreKey.TABLE_DISKS.child(table.id());
        snapshot.get(disk).flatMap(copy -> DiskParameters.of(table)).ifPresent(latest -> put(disk, latest));
        Stream.of(
                        StoreKey.lastBlock(table.id()),
                        StoreKey.started(table.id()),
                        StoreKey.tableLineage(table.id()),
                        StoreKey.REFRESHES.child(table.id()),
                        StoreKey.LEASES.child(table.id()),
                        StoreKey.of(table))
                .forEach(this::remove);
    }

    /** Removes the parts and the deduplication tokens of a table. */
    public void removeContents(UUID table) {
        Stream.of(
                        StoreKey.parts(table),
                        StoreKey.detached(table),
                        StoreKey.replayed(table),
                        StoreKey.lineage(table),
                        StoreKey.replayedLineage(table),
                        StoreKey.UNDER_REPLICATED.child(table),
                        StoreKey.tokens(table))
                .forEach(this::removeBelow);
    }

    public void removeBelow(StoreKey<?> parent) {
        snapshot.below(parent).keySet().forEach(this::remove);
    }

    boolean isPostponed() {
        return postponed;
    }

    boolean isEmpty() {
        return operations.isEmpty();
    }

    /** Whether some version that it rests on has already moved in the snapshot, so that the store would reject it. */
    boolean isStale() {
        return stale;
    }

    /** Gives the operation that does so, which is not among {@link #operations()}. A later call replaces an earlier one. */
    StoreOperation moveHead(StoreHead head) {
        String text = EntryCodec.encode(head);
        snapshot = snapshot.with(StoreKey.HEAD, head, headVersion + 1);
        changes.put(StoreKey.HEAD.path(), new CommitLog.Change(StoreKey.HEAD.path(), text, headVersion + 1));
        return new StoreOperation.Put(StoreKey.HEAD.path(), headVersion, text);
    }

    List<StoreOperation> operations() {
        return operations;
    }

    Collection<CommitLog.Change> changes() {
        return changes.values();
    }
}
